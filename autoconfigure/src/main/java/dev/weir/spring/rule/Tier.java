package dev.weir.spring.rule;

import dev.weir.Decision;
import dev.weir.RateLimiter;
import org.jspecify.annotations.Nullable;

/** One set of limits within a policy. All tiers of a policy share its counts. */
public final class Tier {

  private final RateLimiter limiter;
  private volatile @Nullable Wording wording;

  public Tier(RateLimiter limiter) {
    this.limiter = limiter;
  }

  RateLimiter limiter() {
    return limiter;
  }

  /** Kept between requests, but checked, since a policy can be redefined while it is in use. */
  Wording wordingOf(Decision decision) {
    Wording current = wording;
    if (current == null || !current.fits(decision)) {
      current = new Wording(limiter.policy().name(), decision);
      wording = current;
    }
    return current;
  }
}
