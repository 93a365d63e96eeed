package dev.weir.spring.boot;

import static java.util.stream.Collectors.joining;

import dev.weir.spring.rule.Spelling;
import java.util.Arrays;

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
    return Spelling.of(constant);
  }

  static String letters(String text) {
    return Spelling.letters(text);
  }
}
