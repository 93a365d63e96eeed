package dev.weir;

import org.jspecify.annotations.Nullable;

/** One count's use that other nodes have yet to hear of, under its account's lock. */
final class Unsent {
  final Policy policy;
  final Count account;
  final Count count;

  long permits;

  /** When the first of the permits was taken. */
  long since;

  /** The one time that other nodes are told for them all. */
  long takenAt;

  /** Whether it goes out with the next batch. */
  boolean due;

  @Nullable Unsent nextWaiting;
  @Nullable Unsent nextDue;

  Unsent(Policy policy, Count account, Count count) {
    this.policy = policy;
    this.account = account;
    this.count = count;
  }
}
