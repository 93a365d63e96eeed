package dev.weir.spring.servlet;

import static dev.weir.spring.servlet.TestServer.header;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.RateLimiters;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class KeysTest {

  @RegisterExtension static final TestServer server = FilterApplication.SERVER;

  @Test
  void eachAddressHasItsOwnCountWhichTheJavaApiCanReset() {
    String[] client = {"X-Forwarded-For", "203.0.113.7"};
    assertThat(server.repeat(3, "GET /login", client)).containsExactly(200, 200, 429);
    assertThat(server.repeat(1, "GET /login", "X-Forwarded-For", "203.0.113.8")).containsOnly(200);
    server.bean(RateLimiters.class).get("login").reset("ip:203.0.113.7");
    assertThat(server.repeat(1, "GET /login", client)).containsOnly(200);
  }

  @Test
  void madeUpTokensCountAgainstTheAddress() {
    assertThat(withValues("/plans", "API_KEY", "a", "b", "c")).containsExactly(200, 200, 429);
    assertThat(server.repeat(1, "GET /plans")).containsOnly(429);
  }

  @Test
  void aListedTokenHasItsTiersLimitsAndBlock() {
    assertThat(header(server.send("GET /plans", "API_KEY", "DEF321"), "RateLimit-Policy"))
        .isEqualTo("\"plans\";q=4;w=60");
    assertThat(withValues("/plans", "api_key", "DEF321", "Bearer DEF321", "bearer  DEF321"))
        .containsOnly(200);
    assertThat(header(server.send("GET /plans", "API_KEY", "DEF321"), "Retry-After"))
        .isEqualTo("60");
    assertThat(server.repeat(4, "GET /plans", "API_KEY", "0123")).containsOnly(200);
    assertThat(server.repeat(2, "GET /plans")).containsOnly(200);
  }

  @Test
  void anUnlimitedTierIsNeverRefused() {
    assertThat(server.repeat(10, "GET /plans", "API_KEY", "STAFF")).containsOnly(200);
  }

  @Test
  void aResolverVouchesForTokensAndChoosesTheirTiers() {
    assertThat(server.repeat(3, "GET /plans")).endsWith(429);
    assertThat(server.repeat(3, "GET /plans", "API_KEY", "db-free")).containsExactly(200, 200, 429);
    assertThat(server.repeat(3, "GET /plans", "API_KEY", "db-silver")).containsOnly(200);
    assertThat(header(server.send("GET /plans", "API_KEY", "db-silver"), "Retry-After"))
        .as("the policy's block, since the tier sets none")
        .isEqualTo("300");
  }

  @Test
  void eachValueOfAHeaderHasItsOwnCount() {
    assertThat(withValues("/tenants", "Tenant", "a", "a", "b", "a"))
        .containsExactly(200, 200, 200, 429);
  }

  @Test
  void aMissingOrBlankValueCountsAgainstTheAddressButOneThatSpellsItDoesNot() {
    assertThat(withValues("/tenants", "Tenant", "127.0.0.1", "ip:127.0.0.1", " "))
        .containsOnly(200);
    assertThat(server.repeat(2, "GET /tenants")).containsExactly(200, 429);
  }

  @Test
  void aHostIsCountedWithoutCasePortOrFinalDot() {
    assertThat(
            withValues("/hosts", "Host", "a.example", "A.Example:8443", "b.example", "a.example."))
        .containsExactly(200, 200, 200, 429);
  }

  @Test
  void aParameterIsTrimmedAndCaseFolded() {
    assertThat(
            server.statuses(
                "GET /names?user=bob",
                "GET /names?user=BOB",
                "GET /names?user=ann",
                "GET /names?user=%20bob%20"))
        .containsExactly(200, 200, 200, 429);
  }

  @Test
  void aPathVariableIsCountedAsItIsDecoded() {
    assertThat(
            server.statuses("GET /shops/a/1", "GET /shops/%61/2", "GET /shops/b", "GET /shops/a;x"))
        .containsExactly(200, 200, 200, 429);
  }

  @Test
  void aBeanCanChooseTheKey() {
    assertThat(withValues("/regions", "Region", "eu", "eu", "us", "eu"))
        .containsExactly(200, 200, 200, 429);
  }

  @Test
  void noValueInACompositeCanPassForAnotherPair() {
    assertThat(server.repeat(2, "GET /pairs", "A", "1|header:2", "B", "3"))
        .containsExactly(200, 429);
    assertThat(server.repeat(1, "GET /pairs", "A", "1", "B", "2|header:3")).containsOnly(200);
  }

  @Test
  void manyKeysAddNoMeter() {
    MeterRegistry meters = server.bean(MeterRegistry.class);
    server.repeat(3, "GET /tenants", "Tenant", "first");
    long before = weirsMeters(meters);
    var allowed = meters.get("weir.decisions").tags("policy", "tenants", "outcome", "allowed");
    double allowedBefore = allowed.functionCounter().count();
    for (int i = 0; i < 100_000; i++) {
      if (i % 1000 == 0) {
        assertThat(server.repeat(1, "GET /tenants", "Tenant", "t" + i)).containsOnly(200);
      } else {
        server.bean(RateLimiters.class).get("tenants").tryAcquire("header:t" + i);
      }
    }
    assertThat(allowed.functionCounter().count() - allowedBefore).isEqualTo(100_000);
    assertThat(meters.get("weir.store.keys").gauge().value()).isGreaterThanOrEqualTo(100_000);
    assertThat(weirsMeters(meters)).isEqualTo(before);
  }

  /** Those named for Weir or tagged with a key; the JVM adds others whenever it likes. */
  private static long weirsMeters(MeterRegistry meters) {
    return meters.getMeters().stream()
        .filter(meter -> meter.getId().toString().matches(".*(name='weir|header:).*"))
        .count();
  }

  private static List<Integer> withValues(String path, String header, String... values) {
    return Stream.of(values).map(v -> server.send("GET " + path, header, v).statusCode()).toList();
  }
}
