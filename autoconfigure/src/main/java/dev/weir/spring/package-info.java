/**
 * What a Spring application sees of Weir: the annotation, its exception, two extension points and
 * the events.
 */
@NullMarked
package dev.weir.spring;

import org.jspecify.annotations.NullMarked;
