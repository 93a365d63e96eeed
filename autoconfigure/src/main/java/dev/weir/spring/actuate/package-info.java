/** The meters, health, the endpoint and the dashboard. Not public API. */
@NullMarked
package dev.weir.spring.actuate;

import org.jspecify.annotations.NullMarked;
