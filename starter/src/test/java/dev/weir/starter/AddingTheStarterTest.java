package dev.weir.starter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.RedisServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.core.StringRedisTemplate;

/** An application whose only Redis libraries are the starter's, while its Redis is down. */
class AddingTheStarterTest {

  private static String stoppedRedis;

  @EnableAutoConfiguration
  @EnableCaching
  static class Application {}

  record Basket(StringRedisTemplate redis) {}

  @BeforeAll
  static void startAndStopRedis() {
    try (var redis = RedisServer.start()) {
      stoppedRedis = redis.uri();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"weir.store=redis", "weir.store=memory", "weir.enabled=false"})
  void putsRedisToNoOtherUse(String setting) throws Exception {
    try (var context = application().properties(setting).run()) {
      assertThat(health(context)).startsWith("200").doesNotContain("\"redis\":");
      assertThat(context.getBean(CacheManager.class)).isNotInstanceOf(RedisCacheManager.class);
      assertThat(context.getBeanDefinitionNames())
          .contains("redisConnectionFactory")
          .doesNotContain(
              "redisKeyValueAdapter", "reactiveRedisTemplate", "redisMessageListenerContainer");
    }
  }

  @Test
  void runsOnTheBootThatTheBuildNames() {
    assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("tested.boot"));
  }

  @Test
  void aBeanThatUsesRedisKeepsBootsHealthCheck() throws Exception {
    try (var context = application().sources(Basket.class).run()) {
      assertThat(health(context)).startsWith("503").contains("\"redis\":");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "management.health.redis.enabled=true",
        "management.endpoint.health.group.ready.include[0]=redis"
      })
  void theHealthCheckCanBeAskedFor(String setting) throws Exception {
    try (var context = application().properties(setting).run()) {
      assertThat(health(context)).startsWith("503").contains("\"redis\":");
    }
  }

  @Test
  void aRedisCacheCanBeAskedFor() {
    try (var context = application().properties("spring.cache.type=redis").run()) {
      assertThat(context.getBean(CacheManager.class)).isInstanceOf(RedisCacheManager.class);
    }
  }

  private static SpringApplicationBuilder application() {
    return new SpringApplicationBuilder(Application.class)
        .properties(
            "server.address=127.0.0.1",
            "server.port=0",
            "spring.main.banner-mode=off",
            "logging.level.root=error",
            "spring.data.redis.url=" + stoppedRedis,
            "management.endpoint.health.show-components=always");
  }

  private static String health(ConfigurableApplicationContext context) throws Exception {
    String port = context.getEnvironment().getProperty("local.server.port");
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/health"));
    var response = HttpClient.newHttpClient().send(request.build(), BodyHandlers.ofString());
    return response.statusCode() + " " + response.body();
  }
}
