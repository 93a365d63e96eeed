package dev.weir.redis;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.SharedMap;
import dev.weir.SharedMap.Value;
import dev.weir.Store;
import dev.weir.StoreUnavailableException;
import dev.weir.testing.Eventually;
import dev.weir.testing.RedisServer;
import dev.weir.testing.Relay;
import dev.weir.testing.SharedMapContract;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class RedisMapTest extends SharedMapContract {
  private static final RedisServer REDIS = RedisServer.start();
  private static final Store ONE = RedisStore.at(REDIS.uri()).timeout(ofSeconds(10)).build();
  private static final Store ANOTHER = RedisStore.at(REDIS.uri()).timeout(ofSeconds(10)).build();

  @AfterAll
  static void stop() {
    ONE.close();
    ANOTHER.close();
    REDIS.close();
  }

  @Override
  protected Store one() {
    return ONE;
  }

  @Override
  protected Store another() {
    return ANOTHER;
  }

  @Test
  void theMapIsOneHashInTheDocumentedFormatThatNeverExpires() {
    long kept = ONE.sharedMap("format").put("a", "10/s").version();
    ONE.sharedMap("format").remove("b");
    String key = "weir:default:1map:format";
    assertThat(REDIS.cli("PTTL", key)).isEqualTo("-1");
    assertThat(REDIS.cli("HMGET", key, "ea", "c1", "eb", "c2", "head"))
        .matches("%1$d=10/s\n%1$d=a\n(\\d{16})-\n\\1=b\n2 \\1 0".formatted(kept));
  }

  @Test
  void anInstanceThatCannotReachRedisKeepsWhatItSawAndLaterCatchesUp() {
    Value before = ONE.sharedMap("outage").put("a", "before");
    try (Relay relay = Relay.to(REDIS);
        Store store = RedisStore.at(relay.uri()).breakerReattempt(ofMillis(50)).build()) {
      SharedMap map = store.sharedMap("outage");
      Eventually.holds("it has the entry", () -> !map.all().isEmpty());
      relay.dropRequests();
      Value meanwhile = ONE.sharedMap("outage").put("a", "meanwhile");
      assertThatThrownBy(() -> map.put("b", "lost")).isInstanceOf(StoreUnavailableException.class);
      assertThat(map.all()).isEqualTo(Map.of("a", before));

      relay.heal();
      Eventually.holds("it has caught up", () -> map.all().equals(Map.of("a", meanwhile)));
    }
  }
}
