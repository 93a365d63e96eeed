/** The peers store, beside the other stores and at two sizes. */
@NullMarked
package dev.weir.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
