/** What stands between callers and a shared store that is busy, slow or gone. */
@NullMarked
package dev.weir.failover;

import org.jspecify.annotations.NullMarked;
