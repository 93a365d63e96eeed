package dev.weir;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Where callers wait for permits.
 *
 * <p>Nothing is reserved in the store: a waiter sleeps for {@code retryAfter} and asks again, so a
 * waiter that gives up or dies has taken nothing. Waiters for one key form a line and only its head
 * asks. That serves them in order, and keeps the store's load the same for two waiters or a
 * thousand.
 */
final class WaitingRoom {
  /** The passing of time, which tests replace. */
  interface Timer {
    default long nanoTime() {
      return System.nanoTime();
    }

    default void sleep(long nanos) throws InterruptedException {
      NANOSECONDS.sleep(nanos);
    }
  }

  private record Line(Semaphore head, int waiters) {}

  private final Map<Object, Line> lines = new ConcurrentHashMap<>();
  private final Timer timer;

  WaitingRoom() {
    this(new Timer() {});
  }

  WaitingRoom(Timer timer) {
    this.timer = timer;
  }

  /** Repeats the attempt until it is allowed or cannot be within {@code maxWait}. */
  Decision await(Object lineName, Duration maxWait, Supplier<Decision> attempt) {
    long deadline = timer.nanoTime() + NANOSECONDS.convert(maxWait);
    Decision decision = attempt.get();
    if (!isWorthWaiting(decision, deadline)) {
      return decision;
    }
    Semaphore head = join(lineName);
    try {
      if (!head.tryAcquire(deadline - timer.nanoTime(), NANOSECONDS)) {
        return attempt.get();
      }
      try {
        // The first answer went stale in the line.
        decision = attempt.get();
        while (isWorthWaiting(decision, deadline)) {
          timer.sleep(decision.retryAfter().orElseThrow().toNanos());
          decision = attempt.get();
        }
      } finally {
        head.release();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      leave(lineName);
    }
    return decision;
  }

  private boolean isWorthWaiting(Decision decision, long deadline) {
    return decision
        .retryAfter()
        .filter(wait -> NANOSECONDS.convert(wait) <= deadline - timer.nanoTime())
        .isPresent();
  }

  private Semaphore join(Object lineName) {
    return lines
        .merge(
            lineName,
            new Line(new Semaphore(1, true), 1),
            (line, unused) -> new Line(line.head(), line.waiters() + 1))
        .head();
  }

  private void leave(Object lineName) {
    lines.computeIfPresent(
        lineName,
        (name, line) -> line.waiters() == 1 ? null : new Line(line.head(), line.waiters() - 1));
  }
}
