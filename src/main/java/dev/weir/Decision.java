package dev.weir;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The answer to one request for permits, over all of a policy's limits and its block. */
public final class Decision {
  private static final VarHandle REFUND = refundHandle();

  private final List<Quota> quotas;
  private final long blockedMillis;
  private final long retryAfterMillis;
  private final boolean degraded;

  @SuppressWarnings({"UnusedVariable", "FieldCanBeFinal"}) // Taken through REFUND, once.
  private @Nullable Runnable refund;

  /**
   * Where a key stands against one limit, leaving any block aside.
   *
   * @param limit the limit
   * @param remaining whole permits left
   * @param retryAfterMillis the wait until the cost fits this limit: 0 if it did, or {@link #NEVER}
   * @param resetAfterMillis the wait until this limit is full again
   */
  public record Quota(Limit limit, long remaining, long retryAfterMillis, long resetAfterMillis) {
    /** The wait for a cost above the limit's capacity. */
    public static final long NEVER = Long.MAX_VALUE;
  }

  private Decision(
      List<Quota> quotas, long blockedMillis, boolean degraded, @Nullable Runnable refund) {
    long longestWait = blockedMillis;
    for (int i = 0; i < quotas.size(); i++) {
      longestWait = Math.max(longestWait, quotas.get(i).retryAfterMillis());
    }
    this.quotas = quotas;
    this.blockedMillis = blockedMillis;
    this.retryAfterMillis = longestWait;
    this.degraded = degraded;
    this.refund = longestWait == 0 ? refund : null;
  }

  /**
   * For stores: the decision that follows from these facts. It allows if there is no block and no
   * quota asks for a wait.
   *
   * @param quotas one for each of the policy's limits, in order
   * @param blockedMillis what is left of the key's block, or 0
   * @param refund gives back what was taken, or null if nothing was; run at most once
   */
  public static Decision of(List<Quota> quotas, long blockedMillis, @Nullable Runnable refund) {
    return new Decision(List.copyOf(quotas), blockedMillis, false, refund);
  }

  /** For stores: this decision, marked as made without the shared store. */
  public Decision asDegraded() {
    return new Decision(quotas, blockedMillis, true, this::refund);
  }

  /** Whether the permits were granted, or for a peek, would be. */
  public boolean allowed() {
    return retryAfterMillis == 0;
  }

  /**
   * Whole permits left: the least over the limits, 0 while blocked, and {@code Long.MAX_VALUE} if
   * unlimited.
   */
  public long remaining() {
    long least = blockedMillis > 0 ? 0 : Long.MAX_VALUE;
    for (int i = 0; i < quotas.size(); i++) {
      least = Math.min(least, quotas.get(i).remaining());
    }
    return least;
  }

  /**
   * The shortest wait after which this cost fits. Empty if it was allowed, or is above a limit's
   * capacity and so can never fit.
   */
  public Optional<Duration> retryAfter() {
    return allowed() || retryAfterMillis == Quota.NEVER
        ? Optional.empty()
        : Optional.of(Duration.ofMillis(retryAfterMillis));
  }

  /** The wait until every limit is full and any block is over. */
  public Duration resetAfter() {
    long longest = blockedMillis;
    for (int i = 0; i < quotas.size(); i++) {
      longest = Math.max(longest, quotas.get(i).resetAfterMillis());
    }
    return Duration.ofMillis(longest);
  }

  /** What is left of the key's block; zero if it has none. */
  public Duration blockedFor() {
    return Duration.ofMillis(blockedMillis);
  }

  /** Where the key stands against each limit, in the policy's order. */
  public List<Quota> quotas() {
    return quotas;
  }

  /** Whether this was decided without the shared store, by the policy's {@link OnFailure}. */
  public boolean degraded() {
    return degraded;
  }

  /**
   * Gives back what this decision took, and lifts the key's block. Has no effect on a refusal, or a
   * second time. If the store cannot be reached, the permits stay spent.
   */
  public void refund() {
    Runnable once = (Runnable) REFUND.getAndSet(this, (Runnable) null);
    if (once != null) {
      once.run();
    }
  }

  @Override
  public String toString() {
    return (allowed() ? "allowed" : "refused")
        + ", remaining "
        + remaining()
        + retryAfter().map(wait -> ", retry after " + wait.toMillis() + " ms").orElse("")
        + ", reset after "
        + resetAfter().toMillis()
        + " ms"
        + (degraded ? ", degraded" : "");
  }

  private static VarHandle refundHandle() {
    try {
      return MethodHandles.lookup().findVarHandle(Decision.class, "refund", Runnable.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Decision has no refund field.", e);
    }
  }
}
