package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.FakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

/** Each algorithm against the plainest statement of its promise. */
class PromisesTest {
  private static final int PERIOD = 100;

  private record Admission(long time, long cost) {}

  @Property(tries = 300, seed = "1")
  void aCallIsAdmittedExactlyWhenThePromiseAllowsIt(
      @ForAll Algorithm algorithm,
      @ForAll @IntRange(min = 1, max = 13) int amount,
      @ForAll @Size(120) List<@IntRange(max = 159) Integer> calls) {
    var clock = new FakeClock();
    var limiter =
        RateLimiters.inMemory(clock)
            .define(Policy.of("p", amount + "/" + PERIOD + "ms").withAlgorithm(algorithm));
    List<Admission> admitted = new ArrayList<>();
    for (int call : calls) {
      clock.advance(Duration.ofMillis(call / 4));
      long now = clock.millis();
      long cost = 1L + call % 4;

      Decision decision = limiter.tryAcquire("k", cost);

      assertThat(decision.allowed()).isEqualTo(fits(algorithm, amount, admitted, cost, now));
      if (decision.allowed()) {
        admitted.add(new Admission(now, cost));
      } else if (cost <= amount) {
        long retryAt = now + decision.retryAfter().orElseThrow().toMillis();
        assertThat(fits(algorithm, amount, admitted, cost, retryAt)).isTrue();
        assertThat(fits(algorithm, amount, admitted, cost, retryAt - 1)).isFalse();
      }
    }
  }

  private static boolean fits(
      Algorithm algorithm, long amount, List<Admission> admitted, long cost, long now) {
    return switch (algorithm) {
      case SLIDING_LOG -> cost + takenSince(admitted, now - PERIOD + 1) <= amount;
      case FIXED_WINDOW -> cost + takenSince(admitted, now - now % PERIOD) <= amount;
      // No span admits more than a full bucket and what flowed in meanwhile.
      case TOKEN_BUCKET ->
          cost <= amount
              && admitted.stream()
                  .allMatch(
                      start ->
                          (cost + takenSince(admitted, start.time())) * PERIOD
                              <= amount * (PERIOD + now - start.time()));
    };
  }

  private static long takenSince(List<Admission> admitted, long since) {
    return admitted.stream().filter(a -> a.time() >= since).mapToLong(Admission::cost).sum();
  }
}
