package dev.weir.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.Algorithm;
import dev.weir.Decision;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.RateLimiters;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Steps on one key, with answers that were computed in exact fractions. */
record AlgorithmCase(
    String name, String algorithm, List<String> limits, long blockForMs, List<Step> steps) {

  record Step(
      long atMs,
      @JsonProperty("do") String action,
      long cost,
      int step,
      List<String> limits,
      boolean allowed,
      long remaining,
      Long retryAfterMs,
      long resetAfterMs) {}

  static Stream<AlgorithmCase> all() {
    try (InputStream json = AlgorithmCase.class.getResourceAsStream("algorithms.json")) {
      return Stream.of(new ObjectMapper().readValue(json, AlgorithmCase[].class));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void check(RateLimiters limiters, String policyName, FakeClock clock) {
    RateLimiter limiter =
        limiters.define(
            Policy.of(policyName, String.join(",", limits))
                .withAlgorithm(
                    Algorithm.valueOf(algorithm.toUpperCase(Locale.ROOT).replace('-', '_')))
                .withBlockFor(Duration.ofMillis(blockForMs)));
    Map<Integer, Decision> decisions = new HashMap<>();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      clock.advance(Duration.between(clock.instant(), FakeClock.START.plusMillis(step.atMs())));
      switch (step.action()) {
        case "acquire" -> decisions.put(i, limiter.tryAcquire("k", step.cost()));
        case "peek" -> decisions.put(i, limiter.peek("k"));
        case "refund" -> decisions.get(step.step()).refund();
        case "reset" -> limiter.reset("k");
        case "redefine" ->
            limiters.define(limiter.policy().withLimits(String.join(",", step.limits())));
        default -> throw new IllegalArgumentException(step.action());
      }
      if (decisions.containsKey(i)) {
        assertThat(decisions.get(i))
            .as("step %d", i)
            .returns(step.allowed(), Decision::allowed)
            .returns(step.remaining(), Decision::remaining)
            .returns(step.retryAfterMs(), d -> d.retryAfter().map(Duration::toMillis).orElse(null))
            .returns(step.resetAfterMs(), d -> d.resetAfter().toMillis())
            .returns(false, Decision::degraded);
      }
    }
  }

  @Override
  public String toString() {
    return algorithm + ": " + name;
  }
}
