package dev.weir.peers;

/**
 * How far this node's clock is ahead of another's. Each message gives that plus its own delay, so
 * the least that was seen is the best estimate. It may rise a little with time, as clocks drift.
 */
final class PeerClock {
  private static final long NANOS_PER_MILLI_OF_DRIFT = 5_000_000_000L;

  private long lead = Long.MAX_VALUE / 2;
  private long seenAt = System.nanoTime();

  /** What to add to the sender's times, in milliseconds, if this message is believed. */
  synchronized long leadGiven(long sentAt, long now) {
    return Math.min(now - sentAt, lead + (System.nanoTime() - seenAt) / NANOS_PER_MILLI_OF_DRIFT);
  }

  /** As {@link #leadGiven}, and learns from the message. */
  synchronized long lead(long sentAt, long now) {
    long best = leadGiven(sentAt, now);
    if (best == now - sentAt) {
      lead = best;
      seenAt = System.nanoTime();
    }
    return best;
  }
}
