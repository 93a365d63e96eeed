package dev.weir;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.FakeClock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaitingTest {
  private final FakeClock clock = new FakeClock();
  private final WaitingRoom.Timer timer =
      new WaitingRoom.Timer() {
        @Override
        public long nanoTime() {
          return waited().toNanos();
        }

        @Override
        public void sleep(long nanos) {
          clock.advance(Duration.ofNanos(nanos));
        }
      };
  private final RateLimiter partner =
      new RateLimiters(new MemoryStore(clock), new WaitingRoom(timer))
          .define(Policy.of("partner", "4/s").withBlockFor(ofSeconds(60)));

  private Duration waited() {
    return Duration.between(FakeClock.START, clock.instant());
  }

  @Test
  void aCallerWaitsJustUntilItsPermitsAreThere() {
    partner.tryAcquire("k", 4);
    assertThat(partner.acquire("k", 3, ofSeconds(2)).allowed()).isTrue();
    assertThat(waited()).isEqualTo(ofMillis(750));
  }

  @Test
  void aWaitThatIsTooLongIsRefusedAtOnce() {
    partner.tryAcquire("k", 4);
    assertThat(partner.acquire("k", 3, ofMillis(749)).retryAfter()).contains(ofMillis(750));
    assertThat(partner.acquire("k", 5, ofSeconds(9)).allowed()).isFalse();
    assertThat(waited()).isZero();
  }

  @Test
  void aCallerMayWaitForever() {
    partner.tryAcquire("k", 4);
    clock.advance(ofMillis(1));
    assertThat(partner.acquire("k", 1, ChronoUnit.FOREVER.getDuration()).allowed()).isTrue();
  }

  @Test
  void manyWaitersAllPassAtTheLimitsPace() {
    long admitted =
        IntStream.range(0, 44)
            .parallel()
            .filter(i -> partner.acquire("k", 1, ofSeconds(60)).allowed())
            .count();
    assertThat(admitted).isEqualTo(44);
    assertThat(waited()).isEqualTo(ofSeconds(10));
  }

  @Test
  void anInterruptEndsTheWaitWithARefusalAndStaysSet() {
    partner.tryAcquire("k", 4);
    Thread.currentThread().interrupt();
    Decision decision = partner.acquire("k", 1, ofSeconds(2));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(decision.allowed()).isFalse();
  }
}
