package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class PolicyTest {
  @Test
  void limitsNeedDifferentPeriods() {
    assertRefused(() -> Policy.of("p", "10/m", "5/60s"), "10/m and 5/m have the same period");
  }

  @Test
  void aPolicyHasUpToEightLimits() {
    String eight = "1/1s,1/2s,1/3s,1/4s,1/5s,1/6s,1/7s,1/8s";
    assertThat(Policy.of("p", eight).limits()).hasSize(8);
    assertRefused(() -> Policy.of("p", eight, "1/9s"), "up to 8 limits");
  }

  @Test
  void onlyTheTokenBucketHasABurst() {
    var bursty = Policy.of("p", "1/s burst 5");
    assertRefused(() -> bursty.withAlgorithm(Algorithm.SLIDING_LOG), "Remove the burst");
    assertRefused(() -> bursty.withAlgorithm(Algorithm.FIXED_WINDOW), "Remove the burst");
  }

  @Test
  void aSlidingLogHoldsUpToAHundredThousand() {
    var log = Policy.of("p", "100000/h").withAlgorithm(Algorithm.SLIDING_LOG);
    assertRefused(() -> log.withLimits("100001/h"), "largest amount");
  }

  @Test
  void aBlockIsRoundedUpAndBounded() {
    var policy = Policy.of("p", "1/s");
    assertThat(policy.withBlockFor(Duration.ofNanos(1)).blockFor()).hasMillis(1);
    assertRefused(() -> policy.withBlockFor(Duration.ofSeconds(-1)), "negative");
    assertRefused(() -> policy.withBlockFor(Duration.ofDays(367)), "366 days");
  }

  @Test
  void aNameIsOneLineOfText() {
    assertRefused(() -> Policy.of(" ", "1/s"), "blank");
    assertRefused(() -> Policy.of("a\nb", "1/s"), "control characters");
  }

  private static void assertRefused(ThrowingCallable call, String words) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(words);
  }
}
