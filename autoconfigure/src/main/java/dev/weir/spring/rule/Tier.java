package dev.weir.spring.rule;

import dev.weir.Decision;
import dev.weir.Policy;
import dev.weir.RateLimiter;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One set of limits within a policy. All tiers of a policy share its counts. */
public final class Tier {

  private final RateLimiter base;
  private final UnaryOperator<RateLimiter> terms;
  private final Tally tally;
  private volatile View view;
  private volatile @Nullable Wording wording;

  private record View(Policy source, RateLimiter limiter) {}

  /** The policy's own limits. */
  public Tier(RateLimiter base, Tally tally) {
    this(base, UnaryOperator.identity(), tally);
  }

  /** The terms set what the tier states, and the rest follows the policy as it is redefined. */
  public Tier(RateLimiter base, UnaryOperator<RateLimiter> terms, Tally tally) {
    this.tally = tally;
    this.base = base;
    this.terms = terms;
    this.view = new View(base.policy(), terms.apply(base));
  }

  @SuppressWarnings("ReferenceEquality") // Each definition is one object, and this is the hot path.
  RateLimiter limiter() {
    View current = view;
    Policy policy = base.policy();
    if (current.source() != policy) {
      current = new View(policy, derivedOr(current.limiter()));
      view = current;
    }
    return current.limiter();
  }

  Tally tally() {
    return tally;
  }

  private RateLimiter derivedOr(RateLimiter last) {
    try {
      return terms.apply(base);
    } catch (IllegalArgumentException e) {
      // The tier's limits do not suit the new algorithm, which is no reason to fail its requests.
      return last;
    }
  }

  /** Kept between requests, but checked, since a policy can be redefined while it is in use. */
  Wording wordingOf(Decision decision) {
    Wording current = wording;
    if (current == null || !current.fits(decision)) {
      current = new Wording(base.policy().name(), decision);
      wording = current;
    }
    return current;
  }
}
