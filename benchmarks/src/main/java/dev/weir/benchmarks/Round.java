package dev.weir.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/**
 * What a limiter did in one timed stretch of a workload.
 *
 * @param p99Micros from a sample of the calls
 */
public record Round(long decisions, double seconds, double p99Micros) {
  /** Timing every call would take longer than the fastest calls do. */
  private static final int CALLS_PER_SAMPLE = 32;

  private record Share(long decisions, long admitted, Histogram nanos) {}

  /** Runs the workload, and throws if the limiter admitted a wrong number of calls. */
  public static Round run(
      String contender, Workload workload, Predicate<String> limiter, Duration length) {
    Phaser start = new Phaser(workload.threads() + 1);
    AtomicBoolean over = new AtomicBoolean();
    ExecutorService threads = Executors.newFixedThreadPool(workload.threads());
    try {
      List<CompletableFuture<Share>> running =
          IntStream.range(0, workload.threads())
              .mapToObj(
                  thread ->
                      CompletableFuture.supplyAsync(
                          () -> work(workload, thread, limiter, start, over), threads))
              .toList();
      while (start.getUnarrivedParties() > 1) {
        Thread.onSpinWait();
      }
      long startedAt = System.nanoTime();
      start.arrive();
      while (System.nanoTime() - startedAt < length.toNanos()) {
        LockSupport.parkNanos(length.toNanos() - (System.nanoTime() - startedAt));
      }
      over.set(true);
      List<Share> shares = running.stream().map(CompletableFuture::join).toList();
      double seconds = (System.nanoTime() - startedAt) / 1e9;
      checkAdmitted(contender, workload, shares, seconds);
      Histogram nanos = new Histogram(2);
      shares.forEach(share -> nanos.add(share.nanos()));
      return new Round(
          shares.stream().mapToLong(Share::decisions).sum(),
          seconds,
          nanos.getValueAtPercentile(99) / 1e3);
    } finally {
      threads.shutdownNow();
    }
  }

  public double perSecond() {
    return decisions / seconds;
  }

  private static Share work(
      Workload workload, int thread, Predicate<String> limiter, Phaser start, AtomicBoolean over) {
    String[] keys = workload.keys();
    Histogram nanos = new Histogram(2);
    start.arriveAndAwaitAdvance();
    long calls = 0;
    long admitted = 0;
    for (; !over.get(); calls++) {
      boolean timed = (calls + thread) % CALLS_PER_SAMPLE == 0;
      long before = timed ? System.nanoTime() : 0;
      admitted += limiter.test(keys[workload.keyIndex(thread, calls)]) ? 1 : 0;
      if (timed) {
        nanos.recordValue(System.nanoTime() - before);
      }
    }
    return new Share(calls, admitted, nanos);
  }

  /** Each key must get all it asked for up to the limit, and no more than could have refilled. */
  private static void checkAdmitted(
      String contender, Workload workload, List<Share> shares, double seconds) {
    long[] asked = new long[workload.keys().length];
    for (int thread = 0; thread < shares.size(); thread++) {
      for (long call = 0; call < shares.get(thread).decisions(); call++) {
        asked[workload.keyIndex(thread, call)]++;
      }
    }
    // A second more, for peers whose clocks count whole seconds.
    double refilled = workload.perMinute() * (seconds + 1) / (double) Workload.PERIOD.toSeconds();
    long least = 0;
    long most = 0;
    for (long calls : asked) {
      least += Math.min(calls, workload.perMinute());
      most += Math.min(calls, workload.perMinute() + (long) refilled);
    }
    long admitted = shares.stream().mapToLong(Share::admitted).sum();
    if (admitted < least || admitted > most) {
      throw new IllegalStateException(
          "%s admitted %d, but %d to %d is right.".formatted(contender, admitted, least, most));
    }
  }
}
