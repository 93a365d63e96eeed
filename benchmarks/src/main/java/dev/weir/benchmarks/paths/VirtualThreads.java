package dev.weir.benchmarks.paths;

import dev.weir.Policy;
import dev.weir.RateLimiter;
import dev.weir.RateLimiters;
import dev.weir.redis.RedisStore;
import dev.weir.testing.RedisProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/**
 * Fails if a virtual thread waits inside Weir while it holds on to its carrier.
 *
 * <p>Monitors pin up to JDK 23, and on JDK 24 and 25 under {@code -XX:LockingMode=1}. A control
 * parks under a monitor, to show whether this run would have seen that.
 */
public final class VirtualThreads {
  private static final int THREADS = 5_000;
  private static final String PINNED = "jdk.VirtualThreadPinned";
  private static final Duration TIMEOUT = Duration.ofSeconds(1);

  private VirtualThreads() {}

  /** Needs JDK 21 or later. */
  public static void main(String[] arguments) throws Exception {
    Object monitor = new Object();
    IntPredicate parksUnderMonitor =
        thread -> {
          synchronized (monitor) {
            LockSupport.parkNanos(Duration.ofMillis(30).toNanos());
            return true;
          }
        };
    if (record(1, parksUnderMonitor).isEmpty()) {
      throw new IllegalStateException("Monitors do not pin here. Add -XX:LockingMode=1.");
    }

    try (RedisProcess redis = RedisProcess.start();
        RateLimiters memory = RateLimiters.inMemory();
        RateLimiters shared =
            RateLimiters.using(RedisStore.at(redis.uri()).timeout(TIMEOUT).build())) {
      decideAndWait("Memory", memory);
      decideAndWait("Redis", shared);
      RateLimiter limiter = shared.define(Policy.of("frozen", Variant.UNREACHED));
      redis.freeze();
      check("Frozen Redis", thread -> limiter.tryAcquire("client-" + thread).degraded());
      redis.thaw();
    }
  }

  private static void decideAndWait(String store, RateLimiters limiters) throws Exception {
    RateLimiter ample = limiters.define(Policy.of("ample", Variant.UNREACHED));
    check(store, thread -> JavaApi.admits(ample.tryAcquire("client-" + thread % 10)));
    // Five threads a key, of which four have to wait.
    RateLimiter scarce = limiters.define(Policy.of("scarce", "1/200ms"));
    check(
        store + ", waiting",
        thread -> JavaApi.admits(scarce.acquire("client-" + thread / 5, 1, Duration.ofMinutes(1))));
  }

  private static void check(String work, IntPredicate call) throws Exception {
    // Loading and initialising classes pins too, once.
    run(5, call);
    long start = System.nanoTime();
    List<RecordedEvent> pins = record(THREADS, call);
    Map<String, Integer> byPlace = new TreeMap<>();
    pins.forEach(pin -> byPlace.merge(operationOf(pin) + " in " + placeOf(pin), 1, Integer::sum));
    System.out.printf(
        "%s: %d threads in %d ms, pinned %s%n",
        work, THREADS, (System.nanoTime() - start) / 1_000_000, byPlace);
    // Queueing for a monitor whose owner never waits is as short as the owner's work.
    if (pins.stream().anyMatch(pin -> !operationOf(pin).equals("Contended monitor enter"))) {
      throw new IllegalStateException(work + " waited while pinned.");
    }
  }

  private static List<RecordedEvent> record(int threads, IntPredicate call) throws Exception {
    Path file = Files.createTempFile("weir", ".jfr");
    try (Recording recording = new Recording()) {
      recording.enable(PINNED).withoutThreshold().withStackTrace();
      recording.start();
      run(threads, call);
      recording.dump(file);
      return RecordingFile.readAllEvents(file).stream()
          .filter(event -> event.getEventType().getName().equals(PINNED))
          .toList();
    } finally {
      Files.delete(file);
    }
  }

  private static void run(int threads, IntPredicate call) throws Exception {
    // By name, since the project is compiled for Java 17.
    var virtual =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<Callable<Boolean>> calls =
        IntStream.range(0, threads).<Callable<Boolean>>mapToObj(i -> () -> call.test(i)).toList();
    for (Future<Boolean> right : virtual.invokeAll(calls)) {
      if (!right.get()) {
        throw new IllegalStateException("A virtual thread got a wrong decision.");
      }
    }
    virtual.shutdown();
  }

  /** Before JDK 24 only parking is recorded. */
  private static String operationOf(RecordedEvent pin) {
    return pin.hasField("blockingOperation") ? pin.getString("blockingOperation") : "Parking";
  }

  private static String placeOf(RecordedEvent pin) {
    return pin.getStackTrace().getFrames().stream()
        .map(frame -> frame.getMethod().getType().getName() + "." + frame.getMethod().getName())
        .filter(method -> method.startsWith("dev.weir."))
        .findFirst()
        .orElse("the JDK");
  }
}
