/** Weir beside itself: its other paths beside the plain one, and large settings beside small. */
@NullMarked
package dev.weir.benchmarks.paths;

import org.jspecify.annotations.NullMarked;
