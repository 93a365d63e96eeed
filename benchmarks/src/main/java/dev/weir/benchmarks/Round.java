package dev.weir.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** What a limiter did in one timed stretch of a workload. */
record Round(long decisions, long admitted, double seconds) {
  static Round run(Workload workload, Predicate<String> limiter, Duration length)
      throws InterruptedException, ExecutionException {
    String[] keys = workload.keys();
    CountDownLatch start = new CountDownLatch(1);
    AtomicBoolean over = new AtomicBoolean();
    ExecutorService threads = Executors.newFixedThreadPool(workload.threads());
    try {
      List<Future<Round>> shares = new ArrayList<>();
      for (int seed = 0; seed < workload.threads(); seed++) {
        SplittableRandom random = new SplittableRandom(System.nanoTime() + seed);
        shares.add(
            threads.submit(
                () -> {
                  start.await();
                  long decisions = 0;
                  long admitted = 0;
                  for (; !over.get(); decisions++) {
                    admitted += limiter.test(keys[random.nextInt(keys.length)]) ? 1 : 0;
                  }
                  return new Round(decisions, admitted, 0);
                }));
      }
      long startedAt = System.nanoTime();
      start.countDown();
      Thread.sleep(length.toMillis());
      over.set(true);
      long decisions = 0;
      long admitted = 0;
      for (Future<Round> share : shares) {
        decisions += share.get().decisions();
        admitted += share.get().admitted();
      }
      return new Round(decisions, admitted, (System.nanoTime() - startedAt) / 1e9);
    } finally {
      threads.shutdownNow();
    }
  }

  double perSecond() {
    return decisions / seconds;
  }
}
