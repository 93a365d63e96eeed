package dev.weir;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Applies one policy to any number of keys. Safe for use from any thread. */
public final class RateLimiter {
  private static final int MAX_PLAIN_KEY_LENGTH = 64;
  private static final Decision UNLIMITED = Decision.of(List.of(), 0, null);

  private final Store store;
  private final WaitingRoom waitingRoom;
  private volatile Definition definition;

  private record Definition(Policy policy, Store.Counts counts, boolean unlimited) {
    Definition(Policy policy, Store store) {
      this(policy, store.counts(policy), policy.limits().isEmpty());
    }
  }

  RateLimiter(Store store, WaitingRoom waitingRoom, Policy policy) {
    this.store = store;
    this.waitingRoom = waitingRoom;
    this.definition = new Definition(policy, store);
  }

  RateLimiter redefine(Policy policy) {
    definition = new Definition(policy, store);
    return this;
  }

  /** The policy as it is defined now. */
  public Policy policy() {
    return definition.policy();
  }

  /** Takes one permit for the key, or refuses and takes nothing. */
  public Decision tryAcquire(String key) {
    return tryAcquire(key, 1);
  }

  /**
   * Takes {@code cost} permits for the key, or refuses and takes nothing.
   *
   * @throws IllegalArgumentException if the cost is below 1
   */
  public Decision tryAcquire(String key, long cost) {
    checkCost(cost);
    Definition current = definition;
    return current.unlimited() ? UNLIMITED : current.counts().acquire(bounded(key), cost);
  }

  /** As {@link #tryAcquire(String, long)}, without blocking the caller. */
  public CompletionStage<Decision> tryAcquireAsync(String key, long cost) {
    checkCost(cost);
    Definition current = definition;
    return current.unlimited()
        ? CompletableFuture.completedFuture(UNLIMITED)
        : current.counts().acquireAsync(bounded(key), cost);
  }

  /**
   * Takes the permits, waiting up to {@code maxWait} for them. Refuses at once if they cannot come
   * in that time, and starts no block. An interrupt ends the wait with a refusal, and stays set.
   */
  public Decision acquire(String key, long cost, Duration maxWait) {
    RateLimiter unblocking = forWaiting(maxWait);
    return waitingRoom.await(
        List.of(policy(), key), maxWait, () -> unblocking.tryAcquire(key, cost));
  }

  /**
   * As {@link #acquire}, in the same line of waiters, but holding no thread. Cancelling the future
   * ends the wait and takes nothing.
   */
  public CompletableFuture<Decision> acquireAsync(String key, long cost, Duration maxWait) {
    RateLimiter unblocking = forWaiting(maxWait);
    return waitingRoom.awaitAsync(
        List.of(policy(), key), maxWait, () -> unblocking.tryAcquireAsync(key, cost));
  }

  /** Whether a cost of 1 would pass, with {@code remaining} as it stands. Changes nothing. */
  public Decision peek(String key) {
    Definition current = definition;
    return current.unlimited() ? UNLIMITED : current.counts().peek(bounded(key));
  }

  /**
   * Forgets the key's use and its block.
   *
   * @throws StoreUnavailableException if a shared store could not be told
   */
  public void reset(String key) {
    definition.counts().reset(bounded(key));
  }

  /** A limiter on the same counts with other limits, which {@link Limit#parse} reads. */
  public RateLimiter withLimits(String... limits) {
    return withLimits(Limit.parse(limits));
  }

  /** A limiter on the same counts with other limits. It does not follow later redefinitions. */
  public RateLimiter withLimits(List<Limit> limits) {
    return new RateLimiter(store, waitingRoom, policy().withLimits(limits));
  }

  /** A limiter on the same counts with another block. It does not follow later redefinitions. */
  public RateLimiter withBlockFor(Duration blockFor) {
    return new RateLimiter(store, waitingRoom, policy().withBlockFor(blockFor));
  }

  private RateLimiter forWaiting(Duration maxWait) {
    if (maxWait.isNegative()) {
      throw new IllegalArgumentException(
          "The wait is " + maxWait + ": it is negative. Pass zero or more.");
    }
    return policy().blockFor().isZero() ? this : withBlockFor(Duration.ZERO);
  }

  private static void checkCost(long cost) {
    if (cost < 1) {
      throw new IllegalArgumentException(
          "The cost is " + cost + ": it is below 1. Pass 1 or more, or peek to only look.");
    }
  }

  /** Clients choose their keys, so a store must not hold them at any length. */
  private static String bounded(String key) {
    if (key.length() <= MAX_PLAIN_KEY_LENGTH) {
      return key;
    }
    try {
      // One character longer than any plain key, so the two kinds cannot collide.
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8));
      return "#" + HexFormat.of().formatHex(digest);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256.", e);
    }
  }
}
