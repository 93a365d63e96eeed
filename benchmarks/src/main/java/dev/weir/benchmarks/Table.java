package dev.weir.benchmarks;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Results as a Markdown table. */
final class Table {
  private Table() {}

  static String of(List<Comparison> rows) {
    return "| Work | Unit | Weir | Compared with | Advantage | Target |\n|---|---|---|---|---|---|\n"
        + rows.stream().map(Table::line).collect(joining());
  }

  static String number(double value) {
    if (!Double.isFinite(value)) {
      return "n/a";
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
    return Math.abs(value) >= 100
        ? String.format(Locale.ROOT, "%,.0f", rounded)
        : rounded.stripTrailingZeros().toPlainString();
  }

  private static String line(Comparison row) {
    return "| %s | %s | %s | %s | %sx | %sx%s |\n"
        .formatted(
            row.work(),
            row.unit(),
            cell(row.samples().values().iterator().next()),
            row.samples().entrySet().stream()
                .skip(1)
                .map(other -> other.getKey() + " " + cell(other.getValue()))
                .collect(joining("<br>")),
            number(row.advantage()),
            number(row.target()),
            row.advantage() >= row.target() ? "" : ", **missed**");
  }

  private static String cell(List<Double> samples) {
    String median = number(Comparison.median(samples));
    return samples.size() == 1
        ? median
        : "%s (%s to %s)"
            .formatted(median, number(Collections.min(samples)), number(Collections.max(samples)));
  }
}
