package dev.weir.redis;

import dev.weir.Store;
import dev.weir.testing.RedisSentinels;
import dev.weir.testing.StoreContract;
import java.time.Duration;
import java.time.InstantSource;
import org.junit.jupiter.api.AfterAll;

class SentinelContractTest extends StoreContract {
  private static final RedisSentinels REDIS = RedisSentinels.start();

  @AfterAll
  static void stopRedis() {
    REDIS.close();
  }

  @Override
  protected Store newStore(InstantSource clock) {
    return RedisStore.at(REDIS.uri()).timeout(Duration.ofSeconds(10)).testClock(clock).build();
  }
}
