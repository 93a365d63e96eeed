package dev.weir;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SmallHeapTest {
  @Test
  void theDefaultBoundHoldsAFloodOfTheLargestKeysInA32MegabyteHeap() throws Exception {
    Process flood =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                Flood.class.getName())
            .redirectErrorStream(true)
            .start();
    String output = new String(flood.getInputStream().readAllBytes(), UTF_8);
    assertThat(flood.waitFor()).as(output).isZero();
  }

  static final class Flood {
    private Flood() {}

    public static void main(String[] arguments) {
      var limiters = RateLimiters.inMemory();
      Policy plain = Policy.of("plain", "5/h");
      Policy logs =
          Policy.of("logs", "5/h, 5/2h, 5/3h, 5/4h, 5/5h, 5/6h, 5/7h, 5/8h")
              .withAlgorithm(Algorithm.SLIDING_LOG);
      flood(limiters.define(plain), 200_000);
      flood(limiters.define(logs), 40_000);
    }

    /** Keys just short of being digested, in characters that take two bytes each. */
    private static void flood(RateLimiter limiter, int keys) {
      for (int i = 0; i < keys; i++) {
        limiter.tryAcquire("\u0416".repeat(58) + i);
      }
    }
  }
}
