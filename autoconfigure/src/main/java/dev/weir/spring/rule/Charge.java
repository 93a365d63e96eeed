package dev.weir.spring.rule;

import dev.weir.Decision;

/**
 * What one rule decided about one request.
 *
 * @param shadow noted once, since an override can change it while the request is answered
 */
record Charge(Claim claim, long permits, Decision decision, boolean shadow) {

  Charge(Claim claim, long permits, Decision decision) {
    this(claim, permits, decision, claim.tier().shadow());
  }

  Rule rule() {
    return claim.rule();
  }

  Tier tier() {
    return claim.tier();
  }

  boolean refuses() {
    return !decision.allowed() && !shadow;
  }

  Refusal asRefusal() {
    return new Refusal(tier().limiter().policy(), decision, tier().wordingOf(decision));
  }
}
