package dev.weir.spring.boot;

import java.util.List;
import java.util.regex.Pattern;

/** Splits lists written with commas, also within the items of a YAML list. */
final class CommaList {

  // Not within braces, where a path variable's regular expression may have commas of its own.
  private static final Pattern COMMA = Pattern.compile(",(?![^{]*})");

  private CommaList() {}

  static List<String> split(List<String> texts) {
    return texts.stream()
        .flatMap(COMMA::splitAsStream)
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }
}
