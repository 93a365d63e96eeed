package dev.weir.browser;

import static dev.weir.browser.Board.browser;
import static dev.weir.browser.Board.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.RedisServer;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeploymentsTest {

  private static final String ADMITTED = row("api") + " [data-part=allowed] small";

  @RegisterExtension static final Board board = new Board();

  @Test
  void aReadOnlyInstanceWithAThousandPoliciesIsSearchedAndSaysHowToAllowWrites() {
    Stream<String> policies =
        IntStream.rangeClosed(1, 997).mapToObj("weir.policies.plan-%d.limits=7/m"::formatted);
    String[] properties =
        Stream.concat(policies, Stream.of("server.servlet.context-path=/app"))
            .toArray(String[]::new);
    try (var app = Application.start(properties)) {
      board.openLive(app.url("/app/actuator/weirboard"));
      assertThat(browser.text("#policies footer"))
          .contains("25 of 1,000 shown", "management.endpoint.weir.access=unrestricted");
      browser.click("#policies [data-part=more]");
      assertThat(browser.texts("tbody")).hasSize(50);

      browser.fill("#filter", "PLAN-997");
      assertThat(browser.texts("tbody .name span")).containsExactly("plan-997");
      board.lookUp("plan-997", "alice");
      browser.awaitText("#lookup", "7 of 7 left");
      assertThat(browser.texts("button")).containsExactly("Look up");
    }
  }

  @Test
  void thePageSaysWhenTheEndpointIsNotExposed() {
    try (var app = Application.start("management.endpoints.web.exposure.include=weirboard")) {
      board.open(app.url("/actuator/weirboard"));

      assertThat(browser.text("#trouble"))
          .contains("not exposed", "management.endpoints.web.exposure.include");
    }
  }

  @Test
  void anOverrideOfAPolicyThatIsGoneIsListedAndDropped() {
    try (var redis = RedisServer.start()) {
      String store = "spring.data.redis.url=" + redis.uri();
      try (var old =
          Application.start(store, Application.WRITABLE, "weir.policies.old.limits=1/s")) {
        board.openLive(old.url("/actuator/weirboard"));
        board.edit("old", "2/s");
        browser.awaitText("#done", "Overrode old: 2/s.");
        board.leave();
      }
      try (var app = Application.start(store, Application.WRITABLE)) {
        board.openLive(app.url("/actuator/weirboard"));
        browser.awaitText("#unapplied", "The override of old does not apply");
        browser.click("#unapplied button");
        browser.await("#unapplied", String::isEmpty);
      }
    }
  }

  @Test
  void lostContactARestartASecondInstanceAndADegradedStoreAreEachTold() throws IOException {
    try (var balancer = new Balancer();
        var redis = RedisServer.start();
        var other = Application.start("spring.data.redis.url=" + redis.uri())) {
      try (var first = Application.start()) {
        first.statuses(3, "/api", "alice");
        balancer.serve(first);
        board.openLive(balancer.url("/actuator/weirboard"));
        assertThat(browser.text(ADMITTED)).isEqualTo("3");
        balancer.serve();
      }

      try (var restarted = Application.start()) {
        browser.awaitText("#trouble", "No contact. The server does not answer.");
        assertThat(browser.text("#store .state")).isEqualTo("Unknown");
        restarted.statuses(1, "/api", "alice");
        other.statuses(2, "/api", "alice");
        redis.close();
        other.statuses(1, "/stream", "alice");

        balancer.serve(restarted);
        browser.awaitText("#fleet", "restarted");
        assertThat(browser.text("#trouble")).isEmpty();
        assertThat(browser.text(ADMITTED)).isEqualTo("1");

        balancer.serve(other, restarted);
        browser.awaitText("#fleet", "2 instances have answered");
        assertThat(browser.text(ADMITTED)).isEqualTo("1");

        browser.click("#instances option:last-child");
        assertThat(browser.text(ADMITTED)).isEqualTo("2");
        browser.awaitText("#degraded", "The store is degraded");
        assertThat(browser.text("#store")).contains("Degraded", "Redis");
      }
    }
  }
}
