package dev.weir.spring.rule;

import org.jspecify.annotations.Nullable;

/** A value that may depend on the arguments of an annotated method. */
@FunctionalInterface
public interface FromArguments<T> {

  T evaluate(@Nullable Object[] arguments);
}
