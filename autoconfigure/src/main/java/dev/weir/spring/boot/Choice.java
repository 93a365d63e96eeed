package dev.weir.spring.boot;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Locale;

/** Reads and writes enum constants as configuration spells them, such as {@code sliding-log}. */
final class Choice {

  private Choice() {}

  static <E extends Enum<E>> E parse(Class<E> type, String text) {
    for (E constant : type.getEnumConstants()) {
      if (letters(constant.name()).equals(letters(text))) {
        return constant;
      }
    }
    throw new IllegalArgumentException(problem(type));
  }

  static String problem(Class<?> enumType) {
    return Arrays.stream(enumType.getEnumConstants())
        .map(constant -> spelling((Enum<?>) constant))
        .collect(joining(", ", "there is no such choice. Write one of: ", "."));
  }

  static String spelling(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** What is left when letter case, spaces, dashes and underscores are set aside. */
  static String letters(String text) {
    return text.toLowerCase(Locale.ROOT).replaceAll("[\\s_-]", "");
  }
}
