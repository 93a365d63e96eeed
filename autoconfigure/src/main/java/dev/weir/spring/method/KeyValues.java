package dev.weir.spring.method;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** Spells what a key's expression gives, the same way for equal values on every instance. */
final class KeyValues {

  private static final ClassValue<Boolean> SPELLED_BY_IDENTITY =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return ClassUtils.getMethod(type, "toString").getDeclaringClass() == Object.class;
        }
      };

  private KeyValues() {}

  /** Empty for a missing value. */
  static String textOf(@Nullable Object value) {
    if (value == null) {
      return "";
    }
    if (value instanceof Optional<?> optional) {
      return textOf(optional.orElse(null));
    }
    if (value instanceof Collection<?> items) {
      return items.stream().map(KeyValues::textOf).collect(joining(","));
    }
    if (value.getClass().isArray()) {
      return textOf(Arrays.asList(ObjectUtils.toObjectArray(value)));
    }
    checkSpellable(value.getClass());
    return value instanceof Enum<?> constant ? constant.name() : value.toString();
  }

  static void checkSpellable(Class<?> type) {
    if (SPELLED_BY_IDENTITY.get(type)) {
      throw new IllegalArgumentException(
          "%s has no toString() of its own, so as a rate limit's key every instance would be a new client. Use one of its properties, or add toString()."
              .formatted(type.getName()));
    }
  }
}
