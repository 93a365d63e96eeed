/** Finds the client's address in a request, and whether it is whitelisted. Not public API. */
@NullMarked
package dev.weir.spring.address;

import org.jspecify.annotations.NullMarked;
