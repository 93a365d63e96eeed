package dev.weir.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.RedisServer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContext;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.test.util.ReflectionTestUtils;

/**
 * This module's tests have Spring Data Redis and Jedis as dependencies of their own, like an
 * application that had them before Weir. The starter's tests cover one that did not.
 */
class ApplicationWithItsOwnRedisTest {

  private static final RedisServer redis = RedisServer.start();

  @EnableAutoConfiguration
  static class Plain {}

  @EnableAutoConfiguration
  @EnableCaching
  static class Caching {}

  @AfterAll
  static void stopRedis() {
    redis.close();
  }

  @Test
  void keepsItsRedisCacheItsJedisAndItsHealthCheck() {
    run(
        Caching.class,
        context -> {
          assertThat(context.getBean(CacheManager.class)).isInstanceOf(RedisCacheManager.class);
          assertThat(context.getBean(RedisConnectionFactory.class))
              .isInstanceOf(JedisConnectionFactory.class);
          assertThat(hasRedisHealthCheck(context)).isTrue();
        });
  }

  @Test
  void keepsTheClientThatItNames() {
    run(
        Plain.class,
        context -> {
          assertThat(context.getBean(RedisConnectionFactory.class))
              .isInstanceOf(LettuceConnectionFactory.class);
          assertThat(hasRedisHealthCheck(context)).as("Weir is not on Redis").isTrue();
        },
        "spring.data.redis.client-type=lettuce",
        "weir.store=memory");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jedis", "lettuce"})
  void losesTheHealthCheckIfOnlyWeirUsesRedis(String client) {
    run(
        Plain.class,
        context -> assertThat(hasRedisHealthCheck(context)).isFalse(),
        "spring.data.redis.client-type=" + client);
  }

  private static boolean hasRedisHealthCheck(ApplicationContext context) {
    return Stream.of("healthContributorRegistry", "reactiveHealthContributorRegistry")
        .map(context::getBean)
        .anyMatch(
            bean -> ReflectionTestUtils.invokeMethod(bean, "getContributor", "redis") != null);
  }

  private static void run(
      Class<?> application, Consumer<ApplicationContext> check, String... settings) {
    try (var context =
        new SpringApplicationBuilder(application)
            .web(WebApplicationType.NONE)
            .properties("spring.config.name=none", "spring.data.redis.url=" + redis.uri())
            .properties(settings)
            .run()) {
      check.accept(context);
    }
  }
}
