package dev.weir;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Eventually;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class DecisionObserverTest {

  private final List<String> heard = new CopyOnWriteArrayList<>();
  private final RateLimiters limiters =
      RateLimiters.using(
          new MemoryStore(),
          (policy, key, decision) ->
              heard.add(policy.name() + " " + key + " " + decision.allowed()));
  private final RateLimiter api = limiters.define(Policy.of("api", "1/h"));

  @Test
  void everyWayToAskIsHeardOnceAndLookingIsNot() {
    api.tryAcquire("a");
    api.tryAcquireAsync("a", 1);
    api.withLimits("5/h").withBlockFor(ofSeconds(1)).tryAcquire("b");
    api.acquire("a", 1, ofSeconds(1));
    api.peek("a");
    api.reset("a");
    assertThat(heard).containsExactly("api a true", "api a false", "api b true", "api a false");
  }

  @Test
  void aCallerThatWaitsIsHeardOnceWithItsFinalOutcome() {
    RateLimiter slow = limiters.define(Policy.of("slow", "1/30ms").withBlockFor(ofSeconds(9)));
    slow.unobserved().tryAcquire("a");
    slow.acquire("a", 1, ofSeconds(5));
    slow.acquireAsync("a", 1, ofSeconds(5)).join();
    Eventually.holds("both are heard", () -> heard.size() >= 2);
    assertThat(heard).containsExactly("slow a true", "slow a true");
  }

  @Test
  void anUnobservedLimiterSharesTheCountsAndFollowsRedefinitions() {
    RateLimiter quiet = api.unobserved();
    api.tryAcquire("a");
    limiters.define(Policy.of("api", "3/h"));
    assertThat(quiet.tryAcquire("a").remaining()).isEqualTo(1);
    assertThat(heard).hasSize(1);
  }

  @Test
  void aStandInNamesItsKeyAndItsDigestAloneDoesNot() {
    String key = "k".repeat(100_000);
    String standIn = RateLimiter.standInFor(key);
    api.tryAcquire(key);
    assertThat(standIn).hasSize(101).isEqualTo(RateLimiter.standInFor(standIn));
    assertThat(api.peek(standIn).allowed()).isFalse();
    assertThat(api.peek(standIn.substring(standIn.indexOf('#'))).allowed()).isTrue();
    api.reset(standIn);
    assertThat(api.peek(key).allowed()).isTrue();
  }
}
