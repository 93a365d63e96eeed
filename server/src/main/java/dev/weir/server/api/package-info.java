/** Weir's own calls: policies by name and by path, health and metrics. Not public API. */
@NullMarked
package dev.weir.server.api;

import org.jspecify.annotations.NullMarked;
