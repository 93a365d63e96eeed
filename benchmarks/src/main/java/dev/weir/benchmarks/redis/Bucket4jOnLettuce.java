package dev.weir.benchmarks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.benchmarks.Contender;
import dev.weir.benchmarks.Workload;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.RemoteBucketBuilder;
import io.github.bucket4j.distributed.proxy.optimization.NopeOptimizationListener;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.distributed.proxy.optimization.skiponzero.SkipSyncOnZeroOptimization;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Bucket4j's Lettuce back end, with each key's proxy made ahead of the measurement. */
final class Bucket4jOnLettuce implements Contender {
  enum Mode {
    PLAIN("Bucket4j"),
    BATCHING("Bucket4j, batching"),
    SKIP_ON_ZERO("Bucket4j, skip on zero");

    final String title;

    Mode(String title) {
      this.title = title;
    }
  }

  private final RedisClient client;
  private final ProxyManager<byte[]> proxies;
  private final Mode mode;

  Bucket4jOnLettuce(String redisUri, Mode mode) {
    this.client = RedisClient.create(redisUri);
    this.proxies =
        Bucket4jLettuce.casBasedBuilder(client)
            .expirationAfterWrite(
                ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Workload.PERIOD))
            .build();
    this.mode = mode;
  }

  @Override
  public String name() {
    return mode.title;
  }

  @Override
  public Predicate<String> freshLimiter(Workload workload) {
    long amount = workload.perMinute();
    BucketConfiguration configuration =
        BucketConfiguration.builder()
            .addLimit(limit -> limit.capacity(amount).refillGreedy(amount, Workload.PERIOD))
            .build();
    RemoteBucketBuilder<byte[]> builder =
        switch (mode) {
          case PLAIN -> proxies.builder();
          case BATCHING -> proxies.builder().withOptimization(Optimizations.batching());
          case SKIP_ON_ZERO ->
              proxies
                  .builder()
                  .withOptimization(
                      new SkipSyncOnZeroOptimization(
                          NopeOptimizationListener.INSTANCE, TimeMeter.SYSTEM_MILLISECONDS));
        };
    Map<String, Bucket> buckets = new HashMap<>();
    for (String key : workload.keys()) {
      buckets.put(
          key, builder.build((mode.name().charAt(0) + key).getBytes(UTF_8), () -> configuration));
    }
    return key -> requireNonNull(buckets.get(key)).tryConsume(1);
  }

  @Override
  public void close() {
    client.shutdown();
  }
}
