/** From a request to a verdict, whatever server the request came through. Not public API. */
@NullMarked
package dev.weir.spring.rule;

import org.jspecify.annotations.NullMarked;
