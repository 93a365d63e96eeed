/** The HTTP API of myntra/golimit. */
@NullMarked
package dev.weir.server.golimit;

import org.jspecify.annotations.NullMarked;
