package dev.weir.benchmarks;

import java.util.function.Predicate;

/** A rate limiter under test, used the way its own documentation recommends for speed. */
interface Contender extends AutoCloseable {
  String name();

  /** A token bucket for each key that has seen no use. It answers whether a call is admitted. */
  Predicate<String> freshLimiter(Workload workload);

  @Override
  void close();
}
