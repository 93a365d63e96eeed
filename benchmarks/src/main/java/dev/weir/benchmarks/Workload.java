package dev.weir.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Threads that each ask for one permit after another, for keys picked evenly at random. */
record Workload(String name, String title, int threads, int keyCount, long perMinute) {
  static final Duration PERIOD = Duration.ofMinutes(1);

  static final List<Workload> ALL =
      List.of(
          new Workload("spread", "64 threads, 100,000 keys", 64, 100_000, 100),
          new Workload("flood", "64 threads, flood on ten keys", 64, 10, 100),
          new Workload("lone", "1 thread, 100,000 keys", 1, 100_000, 100));

  String[] keys() {
    return IntStream.range(0, keyCount).mapToObj(i -> "client-" + i).toArray(String[]::new);
  }

  /** Fails the run if a token bucket of this size could not have admitted that many. */
  void checkAdmitted(Contender contender, Round round) {
    double refilled = perMinute * round.seconds() / (double) PERIOD.toSeconds();
    long most = Math.min(round.decisions(), keyCount * (perMinute + (long) refilled));
    // Each workload either exhausts all of its keys or none.
    long least = Math.min(round.decisions(), keyCount * perMinute);
    if (round.admitted() < least || round.admitted() > most) {
      throw new IllegalStateException(
          "%s admitted %d in %s, but %d to %d is right."
              .formatted(contender.name(), round.admitted(), name, least, most));
    }
  }
}
