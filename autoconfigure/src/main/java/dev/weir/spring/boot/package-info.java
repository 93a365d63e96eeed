/**
 * Properties, wiring and start-up errors. Only the sidecar imports this package. Not public API,
 * but for the names of the auto-configurations, by which an application orders or excludes them.
 */
@NullMarked
package dev.weir.spring.boot;

import org.jspecify.annotations.NullMarked;
