/** Serves the HTTP calls of myntra/golimit. Not public API. */
@NullMarked
package dev.weir.server.golimit;

import org.jspecify.annotations.NullMarked;
