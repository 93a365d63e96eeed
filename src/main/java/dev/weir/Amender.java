package dev.weir;

/**
 * Has the last word on each policy that is defined. The starter's overrides work through it.
 *
 * @see RateLimiters#using(Store, DecisionObserver, Amender)
 */
@FunctionalInterface
public interface Amender {

  /**
   * What a limiter enforces.
   *
   * @param policy with the defined policy's name
   * @param shadow whether callers are let through where the policy refuses
   */
  record InForce(Policy policy, boolean shadow) {}

  /** Called for one name at a time. It must be quick, and must not call the limiters. */
  InForce amend(Policy defined);
}
