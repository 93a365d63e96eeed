/**
 * Weir's API. Start at {@link dev.weir.RateLimiters}.
 *
 * <p>The algorithms and the memory store's parts live here too, package-private, because {@code
 * RateLimiters.inMemory()} needs them and a package of their own would make a cycle.
 */
@NullMarked
package dev.weir;

import org.jspecify.annotations.NullMarked;
