package dev.weir.benchmarks.paths;

import dev.weir.Algorithm;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.RateLimiters;
import dev.weir.Store;
import dev.weir.benchmarks.Suite;
import dev.weir.benchmarks.Workload;
import dev.weir.redis.RedisStore;
import java.lang.reflect.Method;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Times a sliding log at its worst: full, with an entry for every permit.
 *
 * <p>A log merges the calls of one millisecond, so under load it stays short. Here the store's
 * clock moves one step for each call, and the period is as many steps as the amount. Each call then
 * expires one entry and adds one.
 */
final class FullLog implements InstantSource {
  private static final long STEP_MILLIS = 10;
  private static final Workload ONE_KEY = Workload.even(1, 1, Workload.AMPLE);

  private volatile long now = System.currentTimeMillis();

  private FullLog() {}

  static void compare(Pairs pairs, String work, int amount, Function<InstantSource, Store> stores) {
    if (!Suite.wants(work)) {
      return;
    }
    Policy bucket = Policy.of("full" + amount, amount + "/" + amount * STEP_MILLIS + "ms");
    FullLog logClock = new FullLog();
    FullLog bucketClock = new FullLog();
    try (RateLimiters logs = RateLimiters.using(stores.apply(logClock));
        RateLimiters buckets = RateLimiters.using(stores.apply(bucketClock))) {
      RateLimiter log = logs.define(bucket.withAlgorithm(Algorithm.SLIDING_LOG));
      Predicate<String> onLog = logClock.stepping(log);
      String key = ONE_KEY.keys()[0];
      for (int call = 0; call < amount; call++) {
        require(onLog.test(key), work + " refused a call within the limit.");
      }
      require(!JavaApi.admits(log.tryAcquire(key)), work + " was not full at the start.");
      pairs.time(work, ONE_KEY, onLog, bucketClock.stepping(buckets.define(bucket)));
      require(!JavaApi.admits(log.tryAcquire(key)), work + " was not full at the end.");
    }
  }

  /** Replacing Redis's clock is for tests, so the builder does not offer it in public. */
  static Store onRedis(String uri, InstantSource clock) {
    RedisStore.Builder store = RedisStore.at(uri);
    try {
      Method testClock = store.getClass().getDeclaredMethod("testClock", InstantSource.class);
      testClock.setAccessible(true);
      testClock.invoke(store, clock);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The Redis store's test clock has moved.", e);
    }
    return store.build();
  }

  @Override
  public long millis() {
    return now;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(now);
  }

  private Predicate<String> stepping(RateLimiter limiter) {
    return key -> {
      // Only one thread calls.
      long next = now + STEP_MILLIS;
      now = next;
      return JavaApi.admits(limiter.tryAcquire(key));
    };
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }
}
