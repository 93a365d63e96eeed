/**
 * What stands between callers and a shared store that is busy, slow or gone. Not public API, but
 * for {@link dev.weir.failover.FailoverStore}.
 */
@NullMarked
package dev.weir.failover;

import org.jspecify.annotations.NullMarked;
