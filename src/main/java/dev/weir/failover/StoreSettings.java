package dev.weir.failover;

import java.time.Duration;

/** The defaults and ranges of the settings that the shared stores have in common. No API. */
public final class StoreSettings {

  public static final Duration DEFAULT_TIMEOUT = Duration.ofMillis(500);
  public static final int DEFAULT_BREAKER_THRESHOLD = 3;
  public static final Duration DEFAULT_BREAKER_REATTEMPT = Duration.ofSeconds(15);

  private StoreSettings() {}

  /** Returns the duration, or throws with the cause and the fix. */
  public static Duration checkedWait(Duration wait) {
    if (wait.compareTo(Duration.ofMillis(1)) < 0 || wait.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException("the duration is out of range. Write one from 1ms to 1d.");
    }
    return wait;
  }

  /** Returns the threshold, or throws with the cause and the fix. */
  public static int checkedBreakerThreshold(int threshold) {
    if (threshold < 1 || threshold > 10_000) {
      throw new IllegalArgumentException(
          "the threshold is out of range. Write a number from 1 to 10000.");
    }
    return threshold;
  }
}
