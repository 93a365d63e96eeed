/** Properties, wiring and start-up errors. Nothing else in Weir imports this package. */
@NullMarked
package dev.weir.spring.boot;

import org.jspecify.annotations.NullMarked;
