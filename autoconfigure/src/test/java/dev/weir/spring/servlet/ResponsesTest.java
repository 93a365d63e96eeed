package dev.weir.spring.servlet;

import static dev.weir.spring.servlet.TestServer.header;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Policy;
import dev.weir.RateLimiters;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResponsesTest {

  @RegisterExtension static final TestServer server = FilterApplication.SERVER;

  @Test
  void anAdmittedResponseSaysWhatIsLeftAndWhenAllIsBack() {
    HttpResponse<String> admitted = server.send("GET /login");
    assertThat(header(admitted, "RateLimit-Policy")).isEqualTo("\"login\";q=2;w=60");
    assertThat(header(admitted, "RateLimit")).isEqualTo("\"login\";a=1;w=30");
    assertThat(admitted.headers().map()).doesNotContainKeys("Retry-After", "X-RateLimit-Limit");
  }

  @Test
  void aRefusalIsAProblemThatSaysHowLongToWait() {
    server.repeat(2, "GET /login");
    HttpResponse<String> refused = server.send("GET /login");
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(header(refused, "Retry-After")).isEqualTo("30");
    assertThat(header(refused, "RateLimit-Policy")).isEqualTo("\"login\";q=2;w=60");
    assertThat(header(refused, "RateLimit")).isEqualTo("\"login\";a=0;w=30");
    assertThat(header(refused, "Content-Type")).isEqualTo("application/problem+json");
    assertThat(refused.body())
        .isEqualTo(
            """
            {"type":"https://iana.org/assignments/http-problem-types#quota-exceeded",\
            "title":"Quota Exceeded","status":429,"detail":"you have reached the maximum number \
            of requests or actions allowed within a certain time frame",\
            "violated-policies":["login"]}""");
  }

  @ParameterizedTest
  @ValueSource(longs = {200, 1900})
  void aWaitIsRoundedUpAndAClientThatObeysItPasses(long trueWaitMillis) {
    server.send("GET /log");
    server.clock.advance(Duration.ofMillis(2000 - trueWaitMillis));
    long told = Long.parseLong(header(server.send("GET /log"), "Retry-After"));
    assertThat(told).isEqualTo(trueWaitMillis == 200 ? 1 : 2);
    server.clock.advance(Duration.ofSeconds(told));
    assertThat(server.send("GET /log").statusCode()).isEqualTo(200);
  }

  @Test
  void eachLimitIsAnItemAndTheBodyNamesTheExceededOne() {
    server.repeat(2, "GET /two");
    HttpResponse<String> refused = server.send("GET /two");
    assertThat(header(refused, "RateLimit-Policy"))
        .isEqualTo("\"two-500ms\";q=2, \"two-1h\";q=3;w=3600");
    assertThat(header(refused, "RateLimit"))
        .isEqualTo("\"two-500ms\";a=0;w=1, \"two-1h\";a=1;w=3600");
    assertThat(refused.body()).endsWith("\"violated-policies\":[\"two-500ms\"]}");
  }

  @Test
  void everyPolicyIsAnItemFromTheAddressesToTheGlobalOne() {
    assertThat(header(server.send("GET /shared", "User", "a"), "RateLimit"))
        .isEqualTo("\"addresses\";a=49;w=2, \"each\";a=0;w=60, \"everyone\";a=9;w=6");
  }

  @Test
  void aBlockedClientIsToldThatNothingIsLeftUntilTheBlockEnds() {
    server.repeat(2, "GET /blocking");
    server.clock.advance(Duration.ofSeconds(10));
    HttpResponse<String> refused = server.send("GET /blocking");
    assertThat(header(refused, "Retry-After")).isEqualTo("20");
    assertThat(header(refused, "RateLimit")).isEqualTo("\"blocking\";a=0;w=20");
    assertThat(refused.body()).endsWith("[\"blocking\"]}");
  }

  @Test
  void aBlockThatOutlastsItsCauseNamesThePolicyAndNoneOfItsLimits() {
    server.send("GET /pausing");
    assertThat(server.send("GET /pausing").body()).endsWith("[\"pausing-1s\"]}");
    server.clock.advance(Duration.ofSeconds(10));
    assertThat(server.send("GET /pausing").body()).endsWith("[\"pausing\"]}");
  }

  @Test
  void theFilterAndItsHeadersFollowARedefinedPolicy() {
    assertThat(header(server.send("GET /live"), "RateLimit-Policy")).isEqualTo("\"live\";q=1;w=60");
    server.bean(RateLimiters.class).define(Policy.of("live", "5/m"));
    assertThat(header(server.send("GET /live"), "RateLimit-Policy")).isEqualTo("\"live\";q=5;w=60");
  }

  @Test
  void preflightsAreFreeAndABrowserScriptCanReadTheRefusal() {
    String origin = "https://app.example";
    for (int i = 0; i < 2; i++) {
      assertThat(
              server.repeat(
                  1, "OPTIONS /cors", "Origin", origin, "Access-Control-Request-Method", "GET"))
          .containsOnly(200);
      assertThat(server.repeat(1, "GET /cors", "Origin", origin)).containsOnly(200);
    }
    HttpResponse<String> refused = server.send("GET /cors", "Origin", origin);
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(header(refused, "Access-Control-Allow-Origin")).isEqualTo(origin);
    assertThat(header(refused, "Access-Control-Expose-Headers"))
        .contains("Retry-After", "RateLimit");
  }

  @Test
  void aRefusalAllowsNoOriginThatTheApplicationDoesNot() {
    server.repeat(2, "GET /login");
    HttpResponse<String> refused = server.send("GET /login", "Origin", "https://app.example");
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(refused.headers().map()).doesNotContainKey("Access-Control-Allow-Origin");
  }
}
