package dev.weir.spring.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.RateLimiter;
import dev.weir.RateLimiters;
import jakarta.servlet.http.HttpServletRequest;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Who is counted under each of Boot's strategies. The test is the proxy, at 127.0.0.1. */
class ForwardedHeadersTest {

  private static final String FOR = "X-Forwarded-For";
  private static final String NONE = "server.forward-headers-strategy=none";
  private static final String NATIVE = "server.forward-headers-strategy=native";
  private static final String FRAMEWORK = "server.forward-headers-strategy=framework";
  private static final String KUBERNETES = "spring.main.cloud-platform=kubernetes";

  /** The client wrote the first entry, which is on the whitelist. */
  private static final String CHAIN = "192.0.2.1, 198.51.100.3, 203.0.113.4, 10.0.0.9";

  @EnableAutoConfiguration
  @RestController
  static class Application {
    @GetMapping("/address")
    Callable<String> address(HttpServletRequest request) {
      String address = request.getRemoteAddr();
      return () -> address;
    }

    @GetMapping("/host")
    String host(HttpServletRequest request) {
      return request.getServerName();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {NONE, NATIVE, FRAMEWORK, KUBERNETES})
  void aDepthGivesTheSameClientUnderEveryStrategy(String strategy) {
    try (TestServer server = start(strategy, "weir.client-ip.depth=3")) {
      assertCounts(server, "198.51.100.3", FOR, CHAIN);
      assertCounts(server, "198.51.100.3", FOR, "192.0.2.1, 198.51.100.3", FOR, "::1, 10.0.0.9");
      assertCounts(server, "198.51.100.3", FOR, "1.2.3.4,".repeat(900) + CHAIN);
      assertCounts(server, "198.51.100.3", FOR, CHAIN, "Forwarded", "for=192.0.2.1");
      assertCounts(server, "198.51.100.3", FOR, CHAIN, "X-Forwarded-Prefix", "/elsewhere");
      assertCounts(server, "127.0.0.1", FOR, "192.0.2.1");
      assertCounts(server, "127.0.0.1", FOR, "192.0.2.1, unknown, 203.0.113.4, 10.0.0.9");
      assertCountsTheHostThatTheApplicationSees(server, "X-Forwarded-Host", "other.example");
      assertCountsTheHostThatTheApplicationSees(server, "Forwarded", "host=another.example");
      assertThat(server.send("GET /address", FOR, CHAIN).body().equals("127.0.0.1"))
          .as("the application still sees what Boot makes of the header")
          .isEqualTo(strategy.equals(NONE));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {NATIVE, FRAMEWORK, KUBERNETES})
  void withBootsSupportOnTheClientIsTheRightmostAddressThatIsNoProxy(String strategy) {
    try (TestServer server = start(inThisBootsWords(strategy))) {
      assertCounts(server, "203.0.113.4", FOR, CHAIN);
      assertCounts(server, "203.0.113.4", FOR, CHAIN, "Forwarded", "for=192.0.2.1");
      assertCounts(server, "10.0.0.8", FOR, "10.0.0.8, 10.0.0.9");
      assertCounts(server, "127.0.0.1", FOR, "192.0.2.1, unknown");
    }
  }

  @Test
  void withItOffTheClientIsThePeerEvenOnKubernetes() {
    try (TestServer server = start(KUBERNETES, inThisBootsWords(NONE))) {
      assertCounts(server, "127.0.0.1", FOR, CHAIN);
    }
  }

  @Test
  void proxiesThatTomcatIsToldOfAreSkippedToo() {
    boolean tomcat = System.getProperty("tested.server").contains("Tomcat");
    try (TestServer server =
        start(NATIVE, "server.tomcat.remoteip.internal-proxies=(127|10|203)[.].*")) {
      assertCounts(server, tomcat ? "198.51.100.3" : "203.0.113.4", FOR, CHAIN);
    }
  }

  private static String inThisBootsWords(String strategy) {
    return SpringBootVersion.getVersion().startsWith("3.")
        ? strategy
        : strategy
            .replace("forward-headers-strategy", "request.header.forwarded.strategy")
            .replace("native", "web-server");
  }

  private static TestServer start(String... properties) {
    return new TestServer("forwarded", Application.class).start(properties);
  }

  private static void assertCounts(TestServer server, String client, String... headers) {
    RateLimiter addresses = server.bean(RateLimiters.class).get("addresses");
    long before = addresses.peek("ip:" + client).remaining();
    assertThat(server.send("GET /address", headers).statusCode()).isEqualTo(200);
    assertThat(addresses.peek("ip:" + client).remaining())
        .as("left for %s after %s", client, String.join(" ", headers))
        .isEqualTo(before - 1);
  }

  private static void assertCountsTheHostThatTheApplicationSees(
      TestServer server, String header, String value) {
    String host = server.send("GET /host", FOR, CHAIN, header, value).body();
    RateLimiter hosts = server.bean(RateLimiters.class).get("hosts");
    assertThat(hosts.peek("host:" + host).remaining()).isEqualTo(99);
    hosts.reset("host:" + host);
  }
}
