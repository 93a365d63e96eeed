package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.Algorithm;
import dev.weir.Decision;
import dev.weir.Decision.Quota;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.RateLimiters;
import dev.weir.testing.FakeClock;
import dev.weir.testing.RedisServer;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds the store to docs/stored-format.md. Servers in use hold these bytes, so a released fixture
 * is never edited: a new format gets a new file, and the old one must still be read.
 */
class StoredFormatTest {
  private static final RedisServer REDIS = RedisServer.start();
  private static final RawRedis RAW = new RawRedis(REDIS);
  private static final HexFormat HEX = HexFormat.of();

  /** What the script adds to each expiry while it runs on a test's clock. */
  private static final long TEST_TTL_MILLIS = Duration.ofHours(1).toMillis();

  private final FakeClock clock = new FakeClock();
  private RateLimiters limiters;

  /** Calls, what they store in hexadecimal, and what a peek at {@code readAtMs} then shows. */
  record Sample(
      String name,
      String namespace,
      String policy,
      Algorithm algorithm,
      String limits,
      long blockForMs,
      String client,
      int calls,
      long everyMs,
      long cost,
      String key,
      long ttlMs,
      String string,
      Map<String, String> hash,
      long readAtMs,
      List<Long> remaining,
      List<Long> resetAfterMs,
      long blockedForMs) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Sample[] formatOne() throws IOException {
    try (InputStream json = StoredFormatTest.class.getResourceAsStream("format-1.json")) {
      return new ObjectMapper().readValue(json, Sample[].class);
    }
  }

  @AfterEach
  void emptyRedis() {
    limiters.close();
    RAW.commands.flushall();
  }

  @AfterAll
  static void stopRedis() {
    RAW.close();
    REDIS.close();
  }

  @ParameterizedTest
  @MethodSource("formatOne")
  void theStoreWritesTheFixture(Sample sample) {
    RateLimiter limiter = limiterFor(sample);
    for (int call = 0; call < sample.calls(); call++) {
      limiter.tryAcquire(sample.client(), sample.cost());
      clock.advance(ofMillis(sample.everyMs()));
    }

    assertThat(REDIS.cli("KEYS", "*")).isEqualTo(sample.key());
    byte[] key = sample.key().getBytes(UTF_8);
    assertThat(RAW.commands.pttl(key) - TEST_TTL_MILLIS)
        .isBetween(sample.ttlMs() - 20_000, sample.ttlMs());
    if (sample.hash() == null) {
      assertThat(HEX.formatHex(RAW.commands.get(key))).isEqualTo(sample.string());
    } else {
      Map<String, String> hash = new HashMap<>();
      RAW.commands.hgetall(key).forEach((f, v) -> hash.put(HEX.formatHex(f), HEX.formatHex(v)));
      assertThat(hash).isEqualTo(sample.hash());
    }
  }

  @ParameterizedTest
  @MethodSource("formatOne")
  void theStoreReadsTheFixture(Sample sample) {
    RateLimiter limiter = limiterFor(sample);
    byte[] key = sample.key().getBytes(UTF_8);
    if (sample.hash() == null) {
      RAW.commands.set(key, HEX.parseHex(sample.string()));
    } else {
      sample.hash().forEach((f, v) -> RAW.commands.hset(key, HEX.parseHex(f), HEX.parseHex(v)));
    }
    RAW.commands.pexpire(key, sample.ttlMs());
    clock.advance(ofMillis(sample.readAtMs()));

    Decision decision = limiter.peek(sample.client());
    assertThat(decision.quotas()).map(Quota::remaining).isEqualTo(sample.remaining());
    assertThat(decision.quotas()).map(Quota::resetAfterMillis).isEqualTo(sample.resetAfterMs());
    assertThat(decision.blockedFor()).isEqualTo(ofMillis(sample.blockedForMs()));
  }

  private RateLimiter limiterFor(Sample sample) {
    var store = RedisStore.at(REDIS.uri()).namespace(sample.namespace()).testClock(clock);
    limiters = RateLimiters.using(store.timeout(Duration.ofSeconds(10)).build());
    return limiters.define(
        Policy.of(sample.policy(), sample.limits())
            .withAlgorithm(sample.algorithm())
            .withBlockFor(ofMillis(sample.blockForMs())));
  }
}
