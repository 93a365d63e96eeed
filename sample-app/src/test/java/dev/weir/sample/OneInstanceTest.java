package dev.weir.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.MemoryStore;
import dev.weir.testing.FakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** The sample's own application.yml, on a clock that a Store bean brings in. */
class OneInstanceTest {

  private static final FakeClock clock = new FakeClock();
  private static final Instance app =
      new Instance(
          new SpringApplicationBuilder()
              .initializers(
                  context ->
                      context.getBeanFactory().registerSingleton("store", new MemoryStore(clock))));

  private static final String[] NO_TOKEN = {};
  private static final String[] GOLD = {"API_KEY", "DEF321"};

  @BeforeEach
  void letEveryLimitRecover() {
    clock.advance(Duration.ofDays(1));
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void theSixthLookAtTheBooksIsRefusedUntilRetryAfter() {
    assertThat(app.statuses(5, "GET", "/books")).containsOnly(200);
    var refusal = app.send("GET", "/books");
    assertThat(refusal.statusCode()).isEqualTo(429);
    assertThat(refusal.headers().firstValue("Retry-After")).contains("12");
    clock.advance(Duration.ofSeconds(12));
    assertThat(app.send("GET", "/books").body()).contains("Middlemarch");
  }

  @Test
  void sevenASecondPassByAddress() {
    assertThat(steady(7, n -> NO_TOKEN)).containsOnly(200);
  }

  @Test
  void eightASecondByAddressMeetASecondOfRefusals() {
    var statuses = steady(8, n -> NO_TOKEN);
    assertThat(statuses.subList(0, 7)).containsOnly(200);
    assertThat(statuses.subList(7, 15)).containsOnly(429);
    assertThat(statuses.get(15)).isEqualTo(200);
  }

  @Test
  void madeUpTokensGainNothing() {
    assertThat(steady(10, n -> new String[] {"API_KEY", "made-up-" + n}).indexOf(429)).isEqualTo(7);
  }

  @Test
  void theGoldTokenPassesFourteenASecondWhileItsAddressIsBlocked() {
    assertThat(app.statuses(8, "GET", "/api/books/1")).endsWith(429);
    assertThat(steady(14, n -> GOLD)).containsOnly(200);
  }

  @Test
  void theGoldTokenMeetsHalfASecondOfRefusalsAtSixteen() {
    var statuses = steady(16, n -> GOLD);
    assertThat(statuses.subList(0, 15)).containsOnly(200);
    assertThat(statuses.subList(15, 23)).containsOnly(429);
    assertThat(statuses.get(23)).isEqualTo(200);
  }

  @Test
  void anAnnotationAppliesThePolicyThatItNames() {
    assertThat(app.statuses(3, "POST", "/export")).containsExactly(200, 200, 429);
  }

  @Test
  void anAnnotationAppliesTheLimitThatItStates() {
    assertThat(app.statuses(4, "GET", "/report")).containsExactly(200, 200, 200, 429);
  }

  /** The statuses of five seconds of evenly spaced requests. */
  private static List<Integer> steady(int perSecond, IntFunction<String[]> headers) {
    var statuses = new ArrayList<Integer>();
    // Rounded up, so that the rate is never above the one named.
    var gap = Duration.ofNanos((1_000_000_000L + perSecond - 1) / perSecond);
    for (int n = 0; n < 5 * perSecond; n++) {
      statuses.add(app.send("GET", "/api/books/1", headers.apply(n)).statusCode());
      clock.advance(gap);
    }
    return statuses;
  }
}
