package dev.weir.benchmarks;

import dev.weir.testing.RedisProcess;
import dev.weir.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;

/**
 * Runs each workload on every contender and prints a Markdown table. Rounds are interleaved, so
 * that a noisy moment hurts all alike.
 */
public final class Benchmarks {
  private static final int ROUNDS = Integer.getInteger("rounds", 5);
  private static final Duration ROUND_LENGTH = Duration.ofSeconds(Integer.getInteger("seconds", 3));
  private static final int WARM_UP_ROUNDS = 2;

  private Benchmarks() {}

  /** Runs the named workloads, or all. */
  public static void main(String[] names) throws InterruptedException, ExecutionException {
    List<String> known = Workload.ALL.stream().map(Workload::name).toList();
    if (!known.containsAll(List.of(names))) {
      throw new IllegalArgumentException("The workloads are " + known + ".");
    }
    try (RedisServer redis = RedisProcess.start();
        Contender weir = new WeirOnRedis(redis.uri());
        Contender plain = new Bucket4jOnLettuce(redis.uri(), false);
        Contender batching = new Bucket4jOnLettuce(redis.uri(), true)) {
      List<Contender> contenders = List.of(weir, plain, batching);
      printRow("Workload", contenders.stream().map(Contender::name).toList(), "Weir / best peer");
      System.out.println("|---".repeat(contenders.size() + 2) + "|");
      for (Workload workload : Workload.ALL) {
        if (names.length == 0 || List.of(names).contains(workload.name())) {
          report(workload, measure(workload, contenders, redis));
        }
      }
    }
  }

  /** Each contender's decisions a second in each round, sorted. */
  private static double[][] measure(
      Workload workload, List<Contender> contenders, RedisServer redis)
      throws InterruptedException, ExecutionException {
    double[][] rates = new double[contenders.size()][ROUNDS];
    for (int number = -WARM_UP_ROUNDS; number < ROUNDS; number++) {
      for (int i = 0; i < contenders.size(); i++) {
        redis.cli("FLUSHALL");
        Predicate<String> limiter = contenders.get(i).freshLimiter(workload);
        System.gc();
        Round round = Round.run(workload, limiter, ROUND_LENGTH);
        workload.checkAdmitted(contenders.get(i), round);
        if (number >= 0) {
          rates[i][number] = round.perSecond();
        }
      }
    }
    Arrays.stream(rates).forEach(Arrays::sort);
    return rates;
  }

  private static void report(Workload workload, double[][] rates) {
    List<String> cells = new ArrayList<>();
    for (double[] sorted : rates) {
      cells.add(
          String.format(
              Locale.ROOT,
              "%,.0f (%,.0f to %,.0f)",
              sorted[ROUNDS / 2] / 1e3,
              sorted[0] / 1e3,
              sorted[ROUNDS - 1] / 1e3));
    }
    double bestPeer =
        Arrays.stream(rates).skip(1).mapToDouble(sorted -> sorted[ROUNDS / 2]).max().orElseThrow();
    printRow(
        workload.title(),
        cells,
        String.format(Locale.ROOT, "%.1fx", rates[0][ROUNDS / 2] / bestPeer));
  }

  private static void printRow(String first, List<String> middle, String last) {
    System.out.println("| " + first + " | " + String.join(" | ", middle) + " | " + last + " |");
  }
}
