package dev.weir.starter;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The build runs this twice: with Actuator on the class path, and without. */
class OnlyTheStarterTest {

  private static final boolean ACTUATOR = !Boolean.getBoolean("tested.without-actuator");

  @EnableAutoConfiguration
  @RestController
  static class Application {
    @GetMapping("/hello")
    void hello() {}
  }

  @Test
  void anApplicationWithNoRedisOrSecurityLimitsAndIsUp() throws Exception {
    assertThat(has("org.springframework.security.core.Authentication")).isFalse();
    assertThat(has("org.jgroups.JChannel")).isFalse();
    assertThat(has("org.springframework.boot.actuate.endpoint.EndpointId")).isEqualTo(ACTUATOR);
    try (var context =
        new SpringApplicationBuilder(Application.class)
            .properties(
                "server.address=127.0.0.1",
                "server.port=0",
                "spring.main.banner-mode=off",
                "logging.level.root=error",
                "weir.policies.all.paths=/hello",
                "weir.policies.all.limits=2/h")
            .run()) {
      assertThat(Stream.generate(() -> status(context, "/hello")).limit(3))
          .containsExactly(200, 200, 429);
      // Checked before health is asked for: Boot's check would call Redis's default port.
      for (String name :
          List.of("healthContributorRegistry", "reactiveHealthContributorRegistry")) {
        if (context.containsBean(name)) {
          assertThat(redisCheckIn(context.getBean(name))).isNull();
        }
      }
      assertThat(status(context, "/actuator/health")).isEqualTo(ACTUATOR ? 200 : 404);
    }
  }

  // By reflection, as the registry's package differs between Boot 3.5 and 4.
  private static Object redisCheckIn(Object registry) throws Exception {
    Method get = registry.getClass().getMethod("getContributor", String.class);
    get.setAccessible(true);
    return get.invoke(registry, "redis");
  }

  private static boolean has(String type) {
    return ClassUtils.isPresent(type, null);
  }

  private static int status(ConfigurableApplicationContext context, String path) {
    String port = context.getEnvironment().getProperty("local.server.port");
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .header("Origin", "https://app.example");
    return HttpClient.newHttpClient()
        .sendAsync(request.build(), BodyHandlers.discarding())
        .join()
        .statusCode();
  }
}
