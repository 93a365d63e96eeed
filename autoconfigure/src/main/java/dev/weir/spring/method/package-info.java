/** Finds annotated methods, and applies the rules to calls of them. Not public API. */
@NullMarked
package dev.weir.spring.method;

import org.jspecify.annotations.NullMarked;
