package dev.weir.spring.rule;

import dev.weir.Decision;
import dev.weir.OnFailure;
import dev.weir.Policy;
import dev.weir.spring.RateLimitExceededException;

/** Why a request or a call may not go on. */
public final class Refusal {

  private final Policy policy;
  private final Decision decision;
  private final Wording wording;

  Refusal(Policy policy, Decision decision, Wording wording) {
    this.policy = policy;
    this.decision = decision;
    this.wording = wording;
  }

  public static Refusal of(RateLimitExceededException thrown) {
    return of(thrown.policy(), thrown.decision());
  }

  public static Refusal of(Policy policy, Decision decision) {
    return new Refusal(policy, decision, new Wording(policy.name(), decision));
  }

  public RateLimitExceededException asException() {
    return new RateLimitExceededException(policy, decision);
  }

  /** 429, or 503 if the client did nothing wrong and the store is out of reach. */
  public int status() {
    return isOutage() ? 503 : 429;
  }

  public boolean isOutage() {
    return isOutage(policy, decision);
  }

  static boolean isOutage(Policy policy, Decision decision) {
    return decision.degraded() && policy.onFailure() == OnFailure.DENY;
  }

  Decision decision() {
    return decision;
  }

  Wording wording() {
    return wording;
  }
}
