package dev.weir;

import static java.util.Objects.requireNonNull;

import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The policies defined on one store. Safe for use from any thread.
 *
 * <pre>{@code
 * RateLimiter api = RateLimiters.inMemory().define(Policy.of("api", "100/s", "5000/h"));
 * if (api.tryAcquire("alice").allowed()) { ... }
 * }</pre>
 */
public final class RateLimiters implements AutoCloseable {
  private final Map<String, RateLimiter> byName = new ConcurrentHashMap<>();
  private final Store store;
  private final WaitingRoom waitingRoom;
  private final @Nullable DecisionObserver observer;

  RateLimiters(Store store, WaitingRoom waitingRoom, @Nullable DecisionObserver observer) {
    this.observer = observer;
    this.store = requireNonNull(store, "store");
    this.waitingRoom = waitingRoom;
  }

  /** Limiters that count in this process, up to {@link MemoryStore#DEFAULT_MAX_KEYS} keys. */
  public static RateLimiters inMemory() {
    return using(new MemoryStore());
  }

  /** Limiters that count in this process by the given clock, which a test can move. */
  public static RateLimiters inMemory(InstantSource clock) {
    return using(new MemoryStore(clock));
  }

  /** Limiters that count in the given store. */
  public static RateLimiters using(Store store) {
    return new RateLimiters(store, new WaitingRoom(), null);
  }

  /** Limiters that count in the given store, and tell the observer of each decision. */
  public static RateLimiters using(Store store, DecisionObserver observer) {
    return new RateLimiters(store, new WaitingRoom(), requireNonNull(observer, "observer"));
  }

  /**
   * Adds the policy, or replaces the one of the same name. A limiter obtained earlier follows the
   * new definition.
   */
  public RateLimiter define(Policy policy) {
    return byName.compute(
        policy.name(),
        (name, existing) ->
            existing == null
                ? new RateLimiter(store, waitingRoom, observer, policy)
                : existing.redefine(policy));
  }

  /**
   * The limiter of a defined policy.
   *
   * @throws IllegalArgumentException if no policy has this name
   */
  public RateLimiter get(String name) {
    RateLimiter limiter = byName.get(name);
    if (limiter == null) {
      throw new IllegalArgumentException(
          "No policy is named \"%s\". Define it first, or use one of %s."
              .formatted(name, policies().stream().map(Policy::name).limit(20).toList()));
    }
    return limiter;
  }

  /** The defined policies, by name. */
  public List<Policy> policies() {
    return byName.values().stream()
        .map(RateLimiter::policy)
        .sorted(Comparator.comparing(Policy::name))
        .toList();
  }

  /** Closes the store. Callers that wait for permits get their answer now. */
  @Override
  public void close() {
    waitingRoom.close();
    store.close();
  }
}
