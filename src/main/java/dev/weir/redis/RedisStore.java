package dev.weir.redis;

import dev.weir.MemoryStore;
import dev.weir.Policy;
import dev.weir.Store;
import dev.weir.StoreUnavailableException;
import dev.weir.failover.Breaker;
import dev.weir.failover.FailoverStore;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Keeps counts in Redis, exact across every instance that shares it. Decisions are made by one
 * atomic script on Redis's clock, over a connection of Weir's own.
 *
 * <pre>{@code
 * Store store = RedisStore.at("redis://localhost:6379").namespace("shop").build();
 * RateLimiters limiters = RateLimiters.using(store);
 * }</pre>
 */
public final class RedisStore implements Store {
  private final Connector connector;
  private final Lane lane;
  private final String keyPrefix;

  private RedisStore(Builder settings) {
    this.keyPrefix = KeyLayout.prefix(settings.namespace);
    this.connector = new Connector(settings.ssl, settings.timeout, settings.connectTimeout);
    Breaker breaker =
        new Breaker(
            Link.nameOf(settings.uri), settings.breakerThreshold, settings.breakerReattempt);
    this.lane = new Lane(new Link(connector, settings.uri), breaker, settings.testTime);
    warmUp(settings.connectTimeout);
  }

  /**
   * Starts on a store at a {@code redis://}, {@code rediss://} or {@code redis-sentinel://} URI.
   */
  public static Builder at(String uri) {
    try {
      return new Builder(RedisURI.create(uri.strip()), SslOptions.create());
    } catch (IllegalArgumentException e) {
      // Neither the text nor the cause is passed on: they may hold a password.
      throw new IllegalArgumentException(
          "the Redis URI is malformed. Write one such as redis://:password@host:6379/0, with"
              + " special characters in the password percent-encoded.");
    }
  }

  @Override
  public Counts counts(Policy policy) {
    return new RedisCounts(policy, keyPrefix, lane::submit, connector.timeout().toNanos());
  }

  @Override
  public void close() {
    lane.close();
    connector.close();
  }

  /** Connects and loads classes now, or the first decisions would run out of time on it. */
  private void warmUp(Duration connectTimeout) {
    long patience = connectTimeout.multipliedBy(2).toNanos();
    try {
      new RedisCounts(Policy.of("warm-up", "1/s"), keyPrefix, lane::submit, patience).peek("");
    } catch (StoreUnavailableException e) {
      // The breaker has logged it, and the application must start without Redis.
    }
  }

  /** The store's settings. Each setter refuses a bad value with the cause and the fix. */
  public static final class Builder {
    private static final Duration MAX_WAIT = Duration.ofDays(1);

    private final RedisURI uri;
    private final SslOptions ssl;
    private String namespace = "default";
    private Duration timeout = Duration.ofMillis(500);
    private Duration connectTimeout = Duration.ofSeconds(2);
    private int breakerThreshold = 3;
    private Duration breakerReattempt = Duration.ofSeconds(15);
    private long maxLocalKeys = MemoryStore.DEFAULT_MAX_KEYS;
    private Supplier<String> testTime = () -> "";
    private LongSupplier nanoClock = System::nanoTime;

    Builder(RedisURI uri, SslOptions ssl) {
      this.uri = uri;
      this.ssl = ssl;
    }

    /** Keys are {@code weir:NAMESPACE:...}, so applications can share a server. */
    public Builder namespace(String namespace) {
      if (namespace.isBlank()) {
        throw new IllegalArgumentException("the namespace is blank. Write a name such as shop.");
      }
      this.namespace = namespace.strip();
      return this;
    }

    /** The longest that a decision waits, queueing included. 500 ms unless set. */
    public Builder timeout(Duration timeout) {
      this.timeout = checked(timeout);
      return this;
    }

    /** The longest that connecting may take. 2 s unless set. */
    public Builder connectTimeout(Duration connectTimeout) {
      this.connectTimeout = checked(connectTimeout);
      return this;
    }

    /** Failed round trips in a row after which Redis is left alone for a while. 3 unless set. */
    public Builder breakerThreshold(int breakerThreshold) {
      if (breakerThreshold < 1 || breakerThreshold > 10_000) {
        throw new IllegalArgumentException(
            "the threshold is out of range. Write a number from 1 to 10000.");
      }
      this.breakerThreshold = breakerThreshold;
      return this;
    }

    /** How long Redis is then left alone before one probe. 15 s unless set. */
    public Builder breakerReattempt(Duration breakerReattempt) {
      this.breakerReattempt = checked(breakerReattempt);
      return this;
    }

    /** The bound on keys counted in this process while Redis is away. A million unless set. */
    public Builder maxLocalKeys(long maxLocalKeys) {
      this.maxLocalKeys = maxLocalKeys;
      return this;
    }

    /** Replaces Redis's clock, for tests of the script. */
    Builder testClock(InstantSource clock) {
      this.testTime = () -> Long.toString(clock.millis());
      this.nanoClock = () -> TimeUnit.MILLISECONDS.toNanos(clock.millis());
      return this;
    }

    /**
     * Connects, and returns the store with its failover: decisions never throw for a fault of
     * Redis. If Redis is down this still returns, within twice the connect timeout.
     */
    public Store build() {
      Store local = MemoryStore.withMaxKeys(maxLocalKeys);
      return new FailoverStore(buildBare(), local, nanoClock);
    }

    RedisStore buildBare() {
      return new RedisStore(this);
    }

    private static Duration checked(Duration wait) {
      if (wait.compareTo(MAX_WAIT) > 0 || wait.compareTo(Duration.ofMillis(1)) < 0) {
        throw new IllegalArgumentException(
            "the duration is out of range. Write one from 1ms to 1d.");
      }
      return wait;
    }
  }
}
