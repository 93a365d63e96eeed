package dev.weir.spring.rule;

import dev.weir.Decision;

/** What one rule decided about one request. */
record Charge(Claim claim, long permits, Decision decision) {

  Rule rule() {
    return claim.rule();
  }

  Tier tier() {
    return claim.tier();
  }

  boolean refuses() {
    return !decision.allowed() && !rule().shadow();
  }

  Refusal asRefusal() {
    return new Refusal(tier().limiter().policy(), decision, tier().wordingOf(decision));
  }
}
