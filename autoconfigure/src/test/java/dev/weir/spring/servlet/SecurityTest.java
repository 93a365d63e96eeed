package dev.weir.spring.servlet;

import static dev.weir.spring.servlet.TestServer.header;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.RateLimiters;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SecurityTest {

  @RegisterExtension static final TestServer server = SecuredApplication.SERVER;

  @Test
  void failedFormLoginsCountThoughTheyRedirectAndGoodOnesDoNot() {
    assertThat(Stream.generate(() -> logIn("right")).limit(10)).containsOnly(302);
    assertThat(Stream.generate(() -> logIn("wrong")).limit(4)).containsExactly(302, 302, 302, 429);
  }

  @Test
  void parallelGuessesCannotOutrunTheCount() {
    AtomicInteger checks = server.bean(SecuredApplication.class).passwordChecks;
    checks.set(0);
    ExecutorService clients = Executors.newFixedThreadPool(20);
    Stream.generate(() -> CompletableFuture.supplyAsync(() -> logIn("wrong"), clients))
        .limit(20)
        .toList()
        .forEach(CompletableFuture::join);
    clients.shutdown();
    assertThat(checks).hasValue(3);
  }

  @Test
  void failedLoginsCountThoughNoEventTellsOfThem() {
    assertThat(server.repeat(2, "POST /app/staff/login")).containsOnly(200);

    assertThat(guessesLeftToStaff()).isEqualTo(1);
  }

  @Test
  void aFailedLoginCountsThoughThePageThatItForwardsToIsRefused() {
    server.repeat(2, "POST /app/sorry");

    assertThat(server.send("POST /app/staff/login").body()).contains("SecuredApplication.sorry");
    assertThat(guessesLeftToStaff()).isEqualTo(2);
  }

  @Test
  void aPasswordCannotPassForAPreflight() {
    String[] headers = {
      "Origin", "https://app.example",
      "Access-Control-Request-Method", "GET",
      "Authorization", "Bearer guess"
    };

    assertThat(server.repeat(7, "OPTIONS /app/api/data", headers)).endsWith(429);
  }

  @Test
  void badPasswordsCountAgainstTheAddress() {
    assertThat(server.repeat(7, "GET /app/api/data", basic("ann", "wrong")))
        .containsExactly(401, 401, 401, 401, 401, 401, 429);
  }

  @Test
  void usersBehindOneAddressKeepSeparateCountsAndTheirRefusalsCostItNothing() {
    assertThat(server.repeat(10, "GET /app/api/data", basic("ann", "right")))
        .startsWith(200, 200, 429);
    assertThat(server.repeat(3, "GET /app/api/data", basic("bob", "right")))
        .containsExactly(200, 200, 429);
  }

  @Test
  void anAnnotationKnowsTheUser() {
    assertThat(server.repeat(2, "GET /app/report", basic("ann", "right")))
        .containsExactly(200, 429);
    assertThat(server.repeat(1, "GET /app/report", basic("bob", "right"))).containsOnly(200);
  }

  @Test
  void theHandlerThatNamesTheExceptionWritesEveryRefusalThoughACatchAllComesFirst() {
    String[] ann = basic("ann", "right");
    server.repeat(2, "GET /app/api/data", ann);
    HttpResponse<String> byFilter = server.send("GET /app/api/data", ann);
    assertThat(byFilter.statusCode()).isEqualTo(429);
    assertThat(byFilter.body()).isEqualTo("{\"refusedBy\":\"users\"}");
    server.send("GET /app/report", ann);
    assertThat(server.send("GET /app/report", ann).body())
        .isEqualTo("{\"refusedBy\":\"SecuredApplication.report\"}");
  }

  @Test
  void aRefusalAheadOfSpringSecurityHasItsCorsHeaders() {
    server.repeat(6, "GET /app/api/data");
    HttpResponse<String> refused =
        server.send("GET /app/api/data", "Origin", "https://app.example");
    assertThat(refused.body()).contains("addresses");
    assertThat(header(refused, "Access-Control-Allow-Origin")).isEqualTo("*");
  }

  @Test
  void withHeadersOffARefusalStillSaysWhenToRetry() {
    server.repeat(6, "GET /app/api/data");
    assertThat(server.send("GET /app/api/data").headers().map())
        .containsKey("Retry-After")
        .doesNotContainKeys("RateLimit", "RateLimit-Policy");
  }

  @Test
  void healthIsNoPlaceToGuessPasswords() {
    assertThat(server.repeat(3, "GET /app/healthz", basic("ann", "right"))).containsOnly(200);
    assertThat(server.repeat(3, "GET /app/healthz", basic("ann", "wrong")))
        .containsExactly(401, 401, 429);
    assertThat(server.repeat(1, "GET /app/healthz")).containsOnly(200);
  }

  @Test
  void healthIsNeverLimited() {
    assertThat(server.repeat(2, "GET /app/actuator")).containsExactly(200, 429);
    assertThat(server.repeat(3, "GET /app/actuator/health")).containsOnly(200);
    assertThat(server.repeat(3, "GET /app/healthz")).containsOnly(200);
    assertThat(server.repeat(1, "GET /app/healthz/other")).containsOnly(429);
  }

  @Test
  void aUsersBearerTokensShareOneCount() {
    assertThat(Stream.of("ann.1", "ann.2", "bob.1", "ann.3").map(SecurityTest::withBearer))
        .containsExactly(200, 200, 200, 429);
  }

  @Test
  void rejectedBearerTokensCountAgainstTheAddress() {
    assertThat(Stream.of("ann.1", "a", "b", "c", "d").map(SecurityTest::withBearer))
        .containsExactly(200, 401, 401, 401, 429);
  }

  @Test
  void aRefusalHasTheCorsHeadersOfASourceThatOnlySpringSecurityKnows() {
    String origin = "https://partner.example";
    server.repeat(3, "GET /app/partner/data");
    HttpResponse<String> refused = server.send("GET /app/partner/data", "Origin", origin);
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(header(refused, "Access-Control-Allow-Origin")).isEqualTo(origin);
    assertThat(header(refused, "Access-Control-Expose-Headers")).contains("Retry-After");
  }

  private static long guessesLeftToStaff() {
    return server.bean(RateLimiters.class).get("staff").peek("ip:127.0.0.1").remaining();
  }

  private static int withBearer(String token) {
    return server.send("GET /app/partner/data", "Authorization", "Bearer " + token).statusCode();
  }

  private static int logIn(String password) {
    return server
        .sendBody(
            "POST /app/login",
            "username=ann&password=" + password,
            "Content-Type",
            "application/x-www-form-urlencoded")
        .statusCode();
  }

  private static String[] basic(String user, String password) {
    byte[] credentials = (user + ":" + password).getBytes(UTF_8);
    return new String[] {
      "Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials)
    };
  }
}
