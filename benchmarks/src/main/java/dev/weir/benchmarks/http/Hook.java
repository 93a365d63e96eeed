package dev.weir.benchmarks.http;

/** How a limiter gets in a request's way. */
enum Hook {
  FILTER,
  ANNOTATION
}
