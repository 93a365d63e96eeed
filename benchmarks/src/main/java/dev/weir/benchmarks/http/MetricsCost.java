package dev.weir.benchmarks.http;

import static java.util.Objects.requireNonNull;

import dev.weir.benchmarks.Comparison;
import dev.weir.benchmarks.Suite;
import dev.weir.benchmarks.http.Meter.Trial;
import dev.weir.benchmarks.http.Meter.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The filter with metrics on, beside the same with them off. */
final class MetricsCost {
  private record Row(Trial on, Trial off, Comparison rate) {}

  private final List<Row> rows = new ArrayList<>();

  /** A flood does not reach Redis, so it is measured in memory only. */
  MetricsCost(BiFunction<Storage, Metrics, Application> copies) {
    add(copies, Storage.MEMORY, Metrics.OFF, Traffic.MANY_CLIENTS);
    add(copies, Storage.REDIS, Metrics.OFF, Traffic.MANY_CLIENTS);
    add(copies, Storage.MEMORY, Metrics.OFF, Traffic.FLOOD);
    add(copies, Storage.MEMORY, Metrics.DEFAULT, Traffic.MANY_CLIENTS);
  }

  List<Trial> trials() {
    return rows.stream().flatMap(row -> Stream.of(row.on(), row.off())).toList();
  }

  void record(Map<Trial, Usage> round) {
    for (Row row : rows) {
      Metrics.check(row.on().application().context(), row.on().traffic());
      row.rate().add("Weir", requireNonNull(round.get(row.on())).thousandsPerSecond());
      row.rate().add("Metrics off", requireNonNull(round.get(row.off())).thousandsPerSecond());
    }
  }

  List<Comparison> results() {
    return rows.stream().map(Row::rate).toList();
  }

  private void add(
      BiFunction<Storage, Metrics, Application> copies,
      Storage storage,
      Metrics off,
      Traffic traffic) {
    boolean flood = traffic == Traffic.FLOOD;
    String watching = off == Metrics.OFF ? "metrics" : "Actuator and metrics";
    String work = "HTTP, " + watching + " on, " + storage.words() + (flood ? ", flood" : "");
    int status = flood ? 429 : 200;
    if (Suite.wants(work)) {
      rows.add(
          new Row(
              new Trial(copies.apply(storage, Metrics.ON), traffic, status),
              new Trial(copies.apply(storage, off), traffic, status),
              Comparison.ofRate(work, "thousand a second", 0.95)));
    }
  }
}
