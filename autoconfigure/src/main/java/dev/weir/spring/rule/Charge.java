package dev.weir.spring.rule;

import dev.weir.Decision;

/** What one rule decided about one request. */
record Charge(Rule rule, Tier tier, long permits, Decision decision) {

  boolean refuses() {
    return !decision.allowed() && !rule.shadow();
  }

  Refusal asRefusal() {
    return new Refusal(tier.limiter().policy(), decision, tier.wordingOf(decision));
  }
}
