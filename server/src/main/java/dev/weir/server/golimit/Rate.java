package dev.weir.server.golimit;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.weir.Limit;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * So many permits in each fixed window.
 *
 * @param window in seconds
 * @param peakAveraged whether each second is also held to its share
 */
record Rate(
    @JsonProperty("Window") long window,
    @JsonProperty("Limit") long limit,
    @JsonProperty("PeakAveraged") boolean peakAveraged) {

  static final long MAX_WINDOW = Duration.ofDays(366).toSeconds();
  static final long MAX_LIMIT = 1_000_000_000_000L;

  private static final Pattern STORED =
      Pattern.compile("1 ([1-9]\\d{0,7}) ([1-9]\\d{0,12}) ([01])");

  /** Null if the text is damaged, or in a format that this release does not know. */
  static @Nullable Rate fromStored(String text) {
    Matcher fields = STORED.matcher(text);
    if (!fields.matches()) {
      return null;
    }
    long window = Long.parseLong(fields.group(1));
    long limit = Long.parseLong(fields.group(2));
    return window > MAX_WINDOW || limit > MAX_LIMIT
        ? null
        : new Rate(window, limit, fields.group(3).equals("1"));
  }

  String stored() {
    return "1 " + window + " " + limit + (peakAveraged ? " 1" : " 0");
  }

  List<Limit> limits() {
    Limit whole = new Limit(limit, window * 1000, limit);
    long share = (limit + window - 1) / window;
    return peakAveraged && window > 1
        ? List.of(whole, new Limit(share, 1000, share))
        : List.of(whole);
  }
}
