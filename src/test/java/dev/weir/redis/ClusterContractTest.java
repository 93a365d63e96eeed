package dev.weir.redis;

import dev.weir.Store;
import dev.weir.testing.RedisCluster;
import dev.weir.testing.StoreContract;
import java.time.Duration;
import java.time.InstantSource;
import org.junit.jupiter.api.AfterAll;

class ClusterContractTest extends StoreContract {
  private static final RedisCluster REDIS = RedisCluster.start(0);

  @AfterAll
  static void stopRedis() {
    REDIS.close();
  }

  @Override
  protected Store newStore(InstantSource clock) {
    return RedisStore.atCluster(REDIS.uris()[0])
        .timeout(Duration.ofSeconds(10))
        .testClock(clock)
        .build();
  }
}
