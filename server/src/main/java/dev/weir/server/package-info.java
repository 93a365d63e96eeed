/** The sidecar's start-up and wiring. */
@NullMarked
package dev.weir.server;

import org.jspecify.annotations.NullMarked;
