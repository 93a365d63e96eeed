/** Applies the rules to Servlet requests and Spring MVC handlers. Not public API. */
@NullMarked
package dev.weir.spring.servlet;

import org.jspecify.annotations.NullMarked;
