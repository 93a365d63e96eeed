package dev.weir.benchmarks.redis;

import dev.weir.benchmarks.Contender;
import dev.weir.benchmarks.Workload;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.function.Predicate;

/** No limiter at all: the bare round trip on Lettuce. */
final class Ping implements Contender {
  private final RedisClient client;
  private final RedisCommands<String, String> redis;

  Ping(String redisUri) {
    this.client = RedisClient.create(redisUri);
    this.redis = client.connect().sync();
  }

  @Override
  public String name() {
    return "PING";
  }

  @Override
  public Predicate<String> freshLimiter(Workload workload) {
    return key -> redis.ping().equals("PONG");
  }

  @Override
  public void close() {
    client.shutdown();
  }
}
