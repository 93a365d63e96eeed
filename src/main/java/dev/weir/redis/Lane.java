package dev.weir.redis;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.weir.StoreUnavailableException;
import dev.weir.failover.Breaker;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;

/**
 * The way to one server, by group commit.
 *
 * <p>While a round trip is out, operations queue, and the next one carries them all. There is no
 * timer and no thread: a caller who finds the lane idle sends at once, and otherwise the I/O thread
 * sends when the answer comes. So a lone caller waits for nothing, and batches grow with the load.
 * Where the server is far away, further round trips overlap the first, or a caller would wait for
 * two.
 *
 * <p>The monitor guards the queue and the counters only. Nothing is sent or completed under it.
 */
final class Lane {
  static final int MAX_QUEUED = 100_000;

  /** Keeps one script call near a millisecond, as Redis serves nobody else meanwhile. */
  private static final int MAX_BATCH = 256;

  private static final int MAX_ROUND_TRIPS = 16;
  private static final long OVERLAP_AFTER_NANOS = MICROSECONDS.toNanos(300);

  private final Link link;
  private final Breaker breaker;
  private final Supplier<String> testTime;
  private final Queue<Operation> queue = new ArrayDeque<>();
  private int roundTrips;
  private long lastSentAt;

  Lane(Link link, Breaker breaker, Supplier<String> testTime) {
    this.link = link;
    this.breaker = breaker;
    this.testTime = testTime;
  }

  /** Never blocks. The operation's outcome fails at once if it has no chance. */
  void submit(Operation operation) {
    if (!breaker.permits()) {
      reject(operation, "failed repeatedly, and is not being asked");
    } else if (link.isOverdue()) {
      reject(operation, "is slow to accept a connection");
    } else if (enqueue(operation)) {
      sendWhatIsDue();
    } else {
      reject(operation, "is too far behind");
    }
  }

  /** Called as a round trip ends. */
  void returned(boolean answered, boolean wrote) {
    synchronized (this) {
      roundTrips--;
    }
    if (answered) {
      breaker.succeeded(wrote);
    }
    sendWhatIsDue();
  }

  /**
   * Gives the connection up after any error. That is the cure for a dead peer or a demoted primary,
   * costs little otherwise, and lets all that was lost with it count as one failure.
   */
  StoreUnavailableException connectionFailed(
      StatefulRedisConnection<byte[], byte[]> connection, Throwable cause) {
    StoreUnavailableException failure = link.describe(cause);
    if (link.drop(connection)) {
      breaker.failed(failure);
    }
    return failure;
  }

  void close() {
    link.close();
    failQueued(link.unavailable("is no longer used: the store is closed"));
  }

  private synchronized boolean enqueue(Operation operation) {
    return queue.size() < MAX_QUEUED && queue.add(operation);
  }

  private void sendWhatIsDue() {
    StatefulRedisConnection<byte[], byte[]> connection = link.current();
    if (connection == null) {
      if (hasQueued()) {
        link.connect(this::connected, this::connectFailed);
      }
      return;
    }
    List<Operation> batch = takeBatch();
    if (!batch.isEmpty()) {
      new RoundTrip(this, connection, testTime.get()).send(batch);
    }
  }

  private synchronized boolean hasQueued() {
    return !queue.isEmpty();
  }

  private synchronized List<Operation> takeBatch() {
    if (queue.isEmpty() || roundTrips == MAX_ROUND_TRIPS) {
      return List.of();
    }
    long now = System.nanoTime();
    if (roundTrips > 0 && queue.size() < MAX_BATCH && now - lastSentAt < OVERLAP_AFTER_NANOS) {
      return List.of();
    }
    List<Operation> batch = new ArrayList<>(Math.min(MAX_BATCH, queue.size()));
    while (batch.size() < MAX_BATCH && !queue.isEmpty()) {
      Operation operation = queue.remove();
      if (!operation.outcome().isDone()) {
        batch.add(operation);
      }
    }
    if (batch.isEmpty()) {
      breaker.unused();
    } else {
      roundTrips++;
      lastSentAt = now;
    }
    return batch;
  }

  private void connected() {
    if (!hasQueued()) {
      breaker.unused();
    }
    sendWhatIsDue();
  }

  private void connectFailed(StoreUnavailableException failure) {
    breaker.failed(failure);
    failQueued(failure);
  }

  private void failQueued(StoreUnavailableException failure) {
    List<Operation> queued;
    synchronized (this) {
      queued = List.copyOf(queue);
      queue.clear();
    }
    queued.forEach(operation -> operation.outcome().completeExceptionally(failure));
  }

  private void reject(Operation operation, String reason) {
    operation.outcome().completeExceptionally(link.unavailable(reason));
  }
}
