package dev.weir.spring.rule;

/** A choice in {@code weir.headers}. */
public enum HeaderStyle {
  IETF,
  X_RATELIMIT,
  NONE
}
