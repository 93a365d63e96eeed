/** Shows what the rules have decided, through Micrometer. */
@NullMarked
package dev.weir.spring.actuate;

import org.jspecify.annotations.NullMarked;
