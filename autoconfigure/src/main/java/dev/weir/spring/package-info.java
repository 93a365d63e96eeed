/**
 * What a Spring application sees of Weir: the annotation, its exception and two extension points.
 */
@NullMarked
package dev.weir.spring;

import org.jspecify.annotations.NullMarked;
