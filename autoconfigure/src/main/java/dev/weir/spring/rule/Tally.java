package dev.weir.spring.rule;

import dev.weir.Decision;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;

/** How many decisions one tier of a policy has made, by outcome. */
public final class Tally {

  /** How a decision ended. */
  public enum Outcome {
    ALLOWED,
    REFUSED,
    SHADOW_REFUSED;

    /** As meters and pages spell it, such as {@code shadow-refused}. */
    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  private final String policy;
  private final String tier;
  private final LongAdder allowed = new LongAdder();
  private final LongAdder refused = new LongAdder();
  private final LongAdder shadowRefused = new LongAdder();

  Tally(String policy, String tier) {
    this.policy = policy;
    this.tier = tier;
  }

  public String policy() {
    return policy;
  }

  public String tier() {
    return tier;
  }

  /** Counts the decision, and returns it. */
  public Decision record(Decision decision, boolean shadow) {
    (decision.allowed() ? allowed : shadow ? shadowRefused : refused).increment();
    return decision;
  }

  public long count(Outcome outcome) {
    return switch (outcome) {
      case ALLOWED -> allowed.sum();
      case REFUSED -> refused.sum();
      case SHADOW_REFUSED -> shadowRefused.sum();
    };
  }
}
