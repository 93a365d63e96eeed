package dev.weir.spring.servlet;

import static dev.weir.spring.servlet.TestServer.header;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.RateLimiters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PathsTest {

  @RegisterExtension static final TestServer server = FilterApplication.SERVER;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/login",
        "/%6cogin",
        "/login;x=1",
        "/login?x=1",
        "/login/",
        "/LOGIN",
        "/x/../login",
        "/./login",
        "/login/;x"
      })
  void noSpellingOfAPathLeadsAroundItsPolicy(String spelling) {
    assertThat(server.statuses("GET /login", "GET /login", "GET " + spelling))
        .containsExactly(200, 200, 429);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", "/logins", "/login/help", "/items", "/items/1/photo", "/filesystem"})
  void otherPathsAreNotLimited(String path) {
    assertThat(server.repeat(3, "GET " + path)).containsOnly(200);
    assertThat(header(server.send("GET " + path), "RateLimit")).isEmpty();
  }

  @Test
  void allPathsOfAPatternShareOneCount() {
    assertThat(server.statuses("GET /items/1", "GET /items/2", "GET /items/3"))
        .containsExactly(200, 200, 429);
  }

  @Test
  void getIncludesHeadButNotPost() {
    assertThat(server.statuses("GET /reads", "HEAD /reads", "HEAD /reads", "POST /reads"))
        .containsExactly(200, 200, 429, 200);
  }

  @Test
  void anExcludedPathIsFreeButIsNoWayIn() {
    assertThat(server.repeat(3, "GET /files/public/logo")).containsOnly(200);
    assertThat(server.statuses("GET /files", "GET /files/PUBLIC/a", "GET /files/public/../secret"))
        .containsExactly(200, 200, 429);
  }

  @Test
  void anExclusionWithAFinalSlashFreesThatPathAlone() {
    assertThat(server.repeat(3, "GET /files/docs/")).containsOnly(200);
    assertThat(server.statuses("GET /files/docs", "GET /files/docs/a/", "GET /files/docs/../"))
        .containsExactly(200, 200, 429);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/deferred", "/deferred-result", "/forward", "/unlimited-forward"})
  void aRequestIsChargedOnceWhateverItsDispatches(String path) {
    assertThat(server.repeat(3, "GET " + path)).containsExactly(200, 200, 429);
  }

  @Test
  void aRequestThatFailsIsChargedOnce() {
    assertThat(server.repeat(3, "GET /broken")).containsExactly(500, 500, 429);
  }

  @Test
  void aWhitelistedClientIsNeverLimited() {
    assertThat(server.repeat(3, "GET /login", "X-Forwarded-For", "10.20.3.4")).containsOnly(200);
    assertThat(server.repeat(3, "GET /login", "X-Forwarded-For", "10.20.3.4, 203.0.113.7"))
        .containsExactly(200, 200, 429);
  }

  @Test
  void aRequestTakesItsCost() {
    assertThat(server.repeat(3, "GET /costly")).containsExactly(200, 200, 429);
  }

  @Test
  void aShadowPolicyCountsButNeitherRefusesNorShows() {
    assertThat(server.repeat(2, "GET /trial")).containsOnly(200);
    assertThat(header(server.send("GET /trial"), "RateLimit")).isEmpty();
    assertThat(left("trial", "ip:127.0.0.1")).isZero();
  }

  @Test
  void aRequestThatOnePolicyRefusesStaysChargedToNoOther() {
    server.repeat(20, "GET /shared", "User", "a");
    assertThat(server.send("GET /shared", "User", "b").statusCode()).isEqualTo(200);
    assertThat(left("everyone", "global")).isEqualTo(8);
    assertThat(left("addresses", "ip:127.0.0.1")).isEqualTo(48);
  }

  @Test
  void thatHoldsWhicheverPolicyIsWrittenFirst() {
    server.repeat(20, "GET /shared-too", "User", "a");
    assertThat(server.send("GET /shared-too", "User", "b").statusCode()).isEqualTo(200);
    assertThat(left("ten-in-all", "global")).isEqualTo(8);
  }

  @Test
  void onlyTheListedStatusesCount() {
    assertThat(server.repeat(10, "GET /status/200")).containsOnly(200);
    assertThat(server.repeat(10, "GET /status/later/404")).containsOnly(404);
    assertThat(
            server.statuses(
                "GET /status/401",
                "GET /status/broken",
                "GET /status/later/503",
                "GET /status/200"))
        .containsExactly(401, 500, 503, 429);
  }

  private static long left(String policy, String key) {
    return server.bean(RateLimiters.class).get(policy).peek(key).remaining();
  }
}
