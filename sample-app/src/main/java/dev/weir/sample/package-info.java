/** A book catalogue behind Weir. Its policies are in {@code application.yml}. */
@NullMarked
package dev.weir.sample;

import org.jspecify.annotations.NullMarked;
