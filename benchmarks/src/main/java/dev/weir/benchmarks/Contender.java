package dev.weir.benchmarks;

import java.util.function.Predicate;

/** A rate limiter under test, at the settings that make it fastest. */
public interface Contender extends AutoCloseable {
  String name();

  /** A limit for each key that has seen no use. It answers whether a call is admitted. */
  Predicate<String> freshLimiter(Workload workload);

  @Override
  default void close() {}
}
