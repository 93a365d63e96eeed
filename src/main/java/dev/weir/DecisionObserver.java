package dev.weir;

/** Hears of decisions, to count or report them. See {@link RateLimiters#using}. */
@FunctionalInterface
public interface DecisionObserver {

  /**
   * Told once for each call that asks for permits, with its final outcome. It runs on the caller's
   * thread or the store's, so it must not block or throw.
   *
   * @param policy with the limits of this call
   */
  void decided(Policy policy, String key, Decision decision);

  /** As {@link #decided}, for a shadow policy: the caller goes on whatever the decision. */
  default void decidedInShadow(Policy policy, String key, Decision decision) {
    decided(policy, key, decision);
  }
}
