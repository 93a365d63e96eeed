package dev.weir.benchmarks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.benchmarks.Contender;
import dev.weir.benchmarks.Workload;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.RemoteBucketBuilder;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** Bucket4j's Lettuce back end, with each key's bucket made ahead of the measurement. */
final class Bucket4jOnLettuce implements Contender {
  private final RedisClient client;
  private final ProxyManager<byte[]> proxies;
  private final boolean batching;

  Bucket4jOnLettuce(String redisUri, boolean batching) {
    this.client = RedisClient.create(redisUri);
    this.proxies =
        Bucket4jLettuce.casBasedBuilder(client)
            .expirationAfterWrite(
                ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Workload.PERIOD))
            .build();
    this.batching = batching;
  }

  @Override
  public String name() {
    return batching ? "Bucket4j, batching" : "Bucket4j";
  }

  @Override
  public Predicate<String> freshLimiter(Workload workload) {
    long amount = workload.perMinute();
    BucketConfiguration configuration =
        BucketConfiguration.builder()
            .addLimit(limit -> limit.capacity(amount).refillGreedy(amount, Workload.PERIOD))
            .build();
    RemoteBucketBuilder<byte[]> builder =
        batching ? proxies.builder().withOptimization(Optimizations.batching()) : proxies.builder();
    Map<String, Bucket> buckets = new HashMap<>();
    for (String key : workload.keys()) {
      buckets.put(key, builder.build(key.getBytes(UTF_8), () -> configuration));
    }
    return key -> requireNonNull(buckets.get(key)).tryConsume(1);
  }

  @Override
  public void close() {
    client.shutdown();
  }
}
