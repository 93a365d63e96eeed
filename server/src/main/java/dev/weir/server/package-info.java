/** The sidecar's start-up and wiring. Not public API. */
@NullMarked
package dev.weir.server;

import org.jspecify.annotations.NullMarked;
