package dev.weir;

import org.jspecify.annotations.Nullable;

/**
 * One key's use of one period, under one algorithm. Pure arithmetic: time is passed in, and only
 * {@link #take} and {@link #giveBack} change anything.
 *
 * <p>Use is stored apart from the limit, and read against whichever limit the caller brings, so a
 * changed amount keeps what was used. Each algorithm has a twin in Lua that must give the same
 * answers.
 */
abstract sealed class Count permits TokenBucket, SlidingLog, FixedWindow {
  /** The limit last charged. Its period names this count; eviction judges use by it. */
  Limit charged;

  /** The key's next count, of another period. */
  @Nullable Count next;

  Count(Limit limit) {
    this.charged = limit;
  }

  static Count unused(Algorithm algorithm, Limit limit) {
    return switch (algorithm) {
      case TOKEN_BUCKET -> new TokenBucket(limit);
      case SLIDING_LOG -> new SlidingLog(limit);
      case FIXED_WINDOW -> new FixedWindow(limit);
    };
  }

  /** Permits in use, rounded up. May be above a capacity that has been lowered. */
  abstract long used(Limit limit, long now);

  /** The wait in ms until this many of the permits in use, from 1 to all, have come back. */
  abstract long waitFor(long permits, Limit limit, long now);

  /** Records the use of permits that are known to be free. */
  abstract void take(long cost, Limit limit, long now);

  /** Undoes a {@link #take}, unless its permits have come back by themselves. */
  abstract void giveBack(long cost, long takenAt, Limit limit, long now);

  /** From when on this count is as good as unused. */
  abstract long expiresAt();

  /** The heap that this count holds beyond a plain one, in units of a plain key. */
  int extraWeight() {
    return 0;
  }
}
