package dev.weir.redis;

import dev.weir.Decision.Quota;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One caller's request to the script that decides. */
record Operation(
    Kind kind,
    String key,
    Plan plan,
    long cost,
    long takenAt,
    int redirects,
    boolean asking,
    CompletableFuture<Outcome> outcome)
    implements Request {

  /** What to do, with its number in the script. */
  enum Kind {
    ACQUIRE(0),
    PEEK(1),
    REFUND(2),
    RESET(3);

    final byte code;

    Kind(int code) {
      this.code = (byte) code;
    }
  }

  /** The script's answer, at Redis's {@code time}. A refund or reset has no quotas. */
  record Outcome(long time, List<Quota> quotas, long blockedMillis) {}

  Operation(Kind kind, String key, Plan plan, long cost, long takenAt) {
    this(kind, key, plan, cost, takenAt, 0, false, new CompletableFuture<>());
  }

  /** Whether the script can try the two as one acquire of their total cost. */
  @SuppressWarnings("ReferenceEquality")
  boolean isTwinOf(Operation other) {
    return kind == Kind.ACQUIRE && other.kind == kind && other.plan == plan && other.cost == cost;
  }

  @Override
  public Operation redirected(boolean asking) {
    return new Operation(kind, key, plan, cost, takenAt, redirects + 1, asking, outcome);
  }
}
