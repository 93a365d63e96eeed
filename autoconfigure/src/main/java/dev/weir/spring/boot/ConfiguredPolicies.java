package dev.weir.spring.boot;

import dev.weir.RateLimiters;
import java.util.List;

/** All of {@code weir.policies}. */
record ConfiguredPolicies(List<ConfiguredPolicy> all) {

  /** Limiters that have these policies from the start, so that any bean can look one up. */
  RateLimiters defineIn(RateLimiters limiters) {
    all.forEach(configured -> limiters.define(configured.policy()));
    return limiters;
  }
}
