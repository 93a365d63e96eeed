package dev.weir;

/** The fixed window: permits used, and the end of the window that they were used in. */
final class FixedWindow extends Count {
  private long used;
  private long end = Long.MIN_VALUE;

  FixedWindow(String key, Limit limit) {
    super(key, limit);
  }

  @Override
  long used(Limit limit, long now) {
    return now < end ? used : 0;
  }

  @Override
  long waitFor(long permits, Limit limit, long now) {
    return end - now;
  }

  @Override
  long take(long cost, long used, Limit limit, long now) {
    if (now >= end) {
      end = now - Math.floorMod(now, limit.periodMillis()) + limit.periodMillis();
    }
    this.used = used + cost;
    return end - now;
  }

  @Override
  void giveBack(long cost, long takenAt, Limit limit, long now) {
    if (takenAt >= end - limit.periodMillis()) {
      used = Math.max(0, used - cost);
    }
  }

  @Override
  long expiresAt() {
    return end;
  }
}
