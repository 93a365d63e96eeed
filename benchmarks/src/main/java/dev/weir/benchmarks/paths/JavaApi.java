package dev.weir.benchmarks.paths;

import dev.weir.Algorithm;
import dev.weir.Decision;
import dev.weir.Limit;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.RateLimiters;
import dev.weir.Store;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The variants of the Java API on one store. */
final class JavaApi implements AutoCloseable {
  private final RateLimiters limiters;
  private int policies;

  JavaApi(Store store) {
    this.limiters = RateLimiters.using(store);
  }

  static boolean admits(Decision decision) {
    if (decision.degraded()) {
      throw new IllegalStateException("Weir decided without its store, which would flatter it.");
    }
    return decision.allowed();
  }

  Variant plain() {
    return algorithm(Algorithm.TOKEN_BUCKET);
  }

  Variant algorithm(Algorithm algorithm) {
    return variant(limit -> policy(limit).withAlgorithm(algorithm), RateLimiter::tryAcquire);
  }

  Variant twoLimits() {
    return variant(limit -> policy("50000/h", limit), RateLimiter::tryAcquire);
  }

  Variant async() {
    return variant(
        this::policy,
        (limiter, key) -> limiter.tryAcquireAsync(key, 1).toCompletableFuture().join());
  }

  Variant perCallLimits() {
    return limit -> {
      List<Limit> parsed = Limit.parse(limit);
      return variant(this::policy, (limiter, key) -> limiter.withLimits(parsed).tryAcquire(key))
          .open("1/d");
    };
  }

  Variant perCallText() {
    return limit ->
        variant(this::policy, (limiter, key) -> limiter.withLimits(limit).tryAcquire(key))
            .open("1/d");
  }

  @Override
  public void close() {
    limiters.close();
  }

  private Policy policy(String... limits) {
    return Policy.of("api" + policies++, limits);
  }

  private Variant variant(
      Function<String, Policy> policy, BiFunction<RateLimiter, String, Decision> call) {
    return limit -> {
      RateLimiter limiter = limiters.define(policy.apply(limit));
      return new Variant.Limiter(key -> admits(call.apply(limiter, key)), () -> {});
    };
  }
}
