package dev.weir.spring.servlet;

import static dev.weir.spring.servlet.TestServer.header;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.RateLimiters;
import dev.weir.spring.RateLimitExceededException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnnotationTest {

  @RegisterExtension static final TestServer server = AnnotatedApplication.SERVER;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/named",
        "/inline",
        "/meta",
        "/interface",
        "/class/a",
        "/deferred",
        "/joined",
        "/returned"
      })
  void theThirdCallIsRefused(String path) {
    assertThat(server.repeat(3, "GET " + path)).containsExactly(200, 200, 429);
  }

  @Test
  void handlersThatNameOnePolicyShareItsCount() {
    assertThat(server.statuses("GET /named", "GET /named/too", "GET /named"))
        .containsExactly(200, 200, 429);
  }

  @Test
  void aBareAnnotationNamesThePolicyDefault() {
    assertThat(header(server.send("GET /bare"), "RateLimit")).isEqualTo("\"default\";a=0;w=60");
  }

  @Test
  void eachInlineAnnotationIsACountNamedAfterItsPlace() {
    assertThat(
            Stream.of("/inline", "/inline/overloaded?page=1", "/class/a", "/interface")
                .map(path -> header(server.send("GET " + path), "RateLimit")))
        .containsExactly(
            "\"Handlers.inline\";a=1;w=30",
            "\"Handlers.inline-int\";a=1;w=30",
            "\"WholeClass.class\";a=1;w=30",
            "\"Api.call\";a=1;w=30");
  }

  @Test
  void anInlinePolicyCanBlock() {
    server.repeat(2, "GET /blocking");
    assertThat(header(server.send("GET /blocking"), "Retry-After")).isEqualTo("600");
  }

  @Test
  void aClassIsOneCountFromWhichAMethodsOwnAnnotationIsFree() {
    assertThat(server.statuses("GET /class/a", "GET /class/b", "GET /class/b"))
        .containsExactly(200, 200, 429);
    assertThat(server.repeat(4, "GET /class/own")).containsExactly(200, 200, 200, 429);
  }

  @Test
  void repeatedAnnotationsAllApply() {
    assertThat(server.repeat(3, "GET /shops/a")).containsExactly(200, 200, 429);
    assertThat(server.repeat(2, "GET /shops/b")).containsExactly(200, 429);
  }

  @Test
  void aRequestWithInvalidArgumentsCounts() {
    assertThat(server.repeat(3, "GET /inline/overloaded?page=x")).containsExactly(500, 500, 429);
  }

  @Test
  void aPolicyThatAPathAndAnAnnotationBothNameChargesOnceAtTheHigherCost() {
    assertThat(header(server.send("GET /both"), "RateLimit")).isEqualTo("\"both\";a=5;w=10");
    assertThat(header(server.send("GET /both/dear"), "RateLimit")).isEqualTo("\"both\";a=2;w=40");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/inner/handler", "/inner/service"})
  void anAnnotationsRefusalIsA429ThatRefundsTheFiltersCharge(String path) {
    assertThat(server.repeat(3, "GET " + path)).containsExactly(200, 429, 429);
    assertThat(server.bean(RateLimiters.class).get("outer").peek("global").remaining())
        .isEqualTo(9);
  }

  @Test
  void aRequestsChargePaysForOneCall() {
    assertThat(server.statuses("GET /paid?calls=2", "GET /paid?calls=1", "GET /paid?calls=1"))
        .containsExactly(200, 200, 429);
  }

  @Test
  void aChargeThatPaidForACallIsNotRefunded() {
    assertThat(server.statuses("GET /paid?calls=100", "GET /paid?calls=1"))
        .containsExactly(429, 429);
  }

  @Test
  void twoKeysThatComeToTheSameClientChargeItOnce() {
    assertThat(header(server.send("GET /both/user"), "RateLimit")).isEqualTo("\"both\";a=5;w=10");
  }

  @Test
  void aRefusalThatTheApplicationWrapsGoesToItsOwnHandler() {
    assertThat(server.repeat(3, "GET /wrapped")).containsExactly(200, 200, 502);
  }

  @Test
  void aMalformedBodyCountsAgainstTheAnnotationThatNeedsNoArguments() {
    assertThat(
            Stream.of("{}", "{", "{")
                .map(
                    body ->
                        server
                            .sendBody("POST /mixed", body, "Content-Type", "application/json")
                            .statusCode()))
        .containsExactly(200, 500, 429);
  }

  @Test
  void theWhitelistFreesHandlersButNotAPartnersQuota() {
    assertThat(server.repeat(3, "GET /inline", "X-Forwarded-For", "10.20.0.1")).containsOnly(200);
    assertThat(server.repeat(2, "GET /inner/service", "X-Forwarded-For", "10.20.0.1"))
        .containsExactly(200, 429);
  }

  @Test
  void keyAndCostCanComeFromTheBody() {
    assertThat(header(purchase("ann", "[\"a\",\"b\"]"), "X-RateLimit-Remaining")).isEqualTo("1");
    assertThat(header(purchase("ann", "[\"a\",\"b\"]"), "Retry-After")).isEqualTo("20");
    assertThat(purchase("bob", "[\"a\",\"b\"]").statusCode()).isEqualTo(200);
  }

  @Test
  void noBodyMakesACallFree() {
    assertThat(header(purchase("ann", "[]"), "X-RateLimit-Remaining")).isEqualTo("2");
    assertThat(header(purchase("ann", "null"), "X-RateLimit-Remaining")).isEqualTo("1");
  }

  @Test
  void aCostThatCanNeverFitIsRefusedWithNoPromise() {
    HttpResponse<String> refused = purchase("ann", "[\"a\",\"b\",\"c\",\"d\"]");
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(header(refused, "Retry-After")).isEmpty();
  }

  @Test
  void outsideARequestARefusalIsAnException() {
    var partner = server.bean(AnnotatedApplication.Partner.class);
    partner.quote();
    partner.quote();
    assertThatThrownBy(partner::quote)
        .isInstanceOfSatisfying(
            RateLimitExceededException.class,
            e -> assertThat(e.decision().retryAfter()).contains(Duration.ofSeconds(30)));
  }

  @Test
  void aMethodThatReturnsAFutureFailsIt() {
    var partner = server.bean(AnnotatedApplication.Partner.class);
    assertThat(Stream.of("a", "a", "b", "a").map(t -> partner.export(t).isCompletedExceptionally()))
        .containsExactly(false, false, false, true);
  }

  @Test
  void theOlderHeadersShowTheLimitWithLeastLeft() {
    HttpResponse<String> admitted = server.send("GET /shops/a");
    assertThat(
            Stream.of("Limit", "Remaining", "Reset").map(n -> header(admitted, "X-RateLimit-" + n)))
        .containsExactly("2", "1", "30");
  }

  @Test
  void theMessageStaysTextInTheBody() throws Exception {
    server.send("GET /bare");
    var problem = new ObjectMapper().readTree(server.send("GET /bare").body());
    assertThat(problem.get("detail").asText())
        .isEqualTo("Slow down, \"s'il vous plaît\" </b>\\\n100%");
  }

  private static HttpResponse<String> purchase(String customer, String items) {
    String body = "{\"customer\":\"%s\",\"items\":%s}".formatted(customer, items);
    return server.sendBody("POST /purchases", body, "Content-Type", "application/json");
  }
}
