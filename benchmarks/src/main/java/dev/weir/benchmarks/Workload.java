package dev.weir.benchmarks;

import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Threads that each ask for one permit after another, from a limit of so many a minute. */
public final class Workload {
  /** The period of every limit. */
  public static final Duration PERIOD = Duration.ofMinutes(1);

  /** A limit that no contender can reach, and that all can state. */
  public static final long AMPLE = 1_200_000_000;

  private static final int DRAWS = 1 << 22;

  private final int threads;
  private final long perMinute;
  private final String[] keys;
  private final int[] draws;

  private Workload(int threads, int keyCount, long perMinute, double skew) {
    this.threads = threads;
    this.perMinute = perMinute;
    this.keys = IntStream.range(0, keyCount).mapToObj(i -> "client-" + i).toArray(String[]::new);
    double[] weights =
        IntStream.range(0, keyCount).mapToDouble(i -> Math.pow(i + 1, -skew)).toArray();
    Arrays.parallelPrefix(weights, Double::sum);
    this.draws =
        new SplittableRandom(1)
            .doubles(DRAWS, 0, weights[keyCount - 1])
            .mapToInt(point -> Math.abs(Arrays.binarySearch(weights, point) + 1))
            .toArray();
  }

  /** Every key is as likely as any other. */
  public static Workload even(int threads, int keyCount, long perMinute) {
    return new Workload(threads, keyCount, perMinute, 0);
  }

  /** The Nth key is asked for 1/N as often as the first. */
  public static Workload zipf(int threads, int keyCount, long perMinute) {
    return new Workload(threads, keyCount, perMinute, 1);
  }

  public int threads() {
    return threads;
  }

  public long perMinute() {
    return perMinute;
  }

  /** The keys. Callers must not change them. */
  public String[] keys() {
    return keys;
  }

  /** The key of a thread's Nth call. Drawn ahead, so that a round can be replayed to check it. */
  int keyIndex(int thread, long call) {
    return draws[(int) ((thread * (long) (DRAWS / threads) + call) & (DRAWS - 1))];
  }
}
