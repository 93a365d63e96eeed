package dev.weir.redis;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.RateLimiters;
import dev.weir.Store;
import dev.weir.testing.Eventually;
import dev.weir.testing.RedisCluster;
import dev.weir.testing.RedisProcess;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisStateTest {

  @Test
  void aBatchIsTimedOnce() {
    try (var redis = RedisProcess.start();
        Store store = RedisStore.at(redis.uri()).timeout(ofSeconds(20)).build()) {
      var roundTrips = new AtomicInteger();
      store.onRoundTrip(nanos -> roundTrips.incrementAndGet());
      RateLimiter api = RateLimiters.using(store).define(Policy.of("api", "5/h"));
      redis.freeze();
      var asked = IntStream.range(0, 1_000).mapToObj(i -> api.tryAcquireAsync("k" + i, 1)).toList();
      redis.thaw();
      assertThat(asked).allMatch(stage -> !stage.toCompletableFuture().join().degraded());
      assertThat(roundTrips.get()).isBetween(1, 100);
    }
  }

  @Test
  void theLossOfOneShardShowsWithNoTraffic() {
    try (var cluster = RedisCluster.start(0, "--cluster-require-full-coverage", "no");
        Store store =
            RedisStore.atCluster(cluster.uris())
                .timeout(ofSeconds(10))
                .breakerThreshold(1)
                .breakerReattempt(ofMillis(100))
                .build()) {
      assertThat(store.state().degraded()).isFalse();
      cluster.nodes().get(2).kill();
      Eventually.holds("its breaker opens", () -> store.state().openBreakers() == 1);
      assertThat(store.state().degraded()).isTrue();
      assertThat(store.state().failures()).isPositive();
      assertThat(store.state().degradedDecisions()).isZero();
    }
  }
}
