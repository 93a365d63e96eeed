/** The memory store beside the limiters that count in one process. */
@NullMarked
package dev.weir.benchmarks.memory;

import org.jspecify.annotations.NullMarked;
