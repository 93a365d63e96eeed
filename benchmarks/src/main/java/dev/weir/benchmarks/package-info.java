/** Weir's public API measured beside its peers, in one run on one Redis. */
@NullMarked
package dev.weir.benchmarks;

import org.jspecify.annotations.NullMarked;
