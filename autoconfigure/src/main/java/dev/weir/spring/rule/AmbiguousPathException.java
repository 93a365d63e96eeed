package dev.weir.spring.rule;

/** A {@linkplain Exchange#isForwarded forwarded} request's path has too many readings to match. */
public final class AmbiguousPathException extends RuntimeException {

  AmbiguousPathException() {
    super(
        "The path mixes so many escapes, dot segments and slashes that its meaning is unclear.",
        null,
        false,
        false);
  }
}
