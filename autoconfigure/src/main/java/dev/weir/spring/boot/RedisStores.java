package dev.weir.spring.boot;

import dev.weir.Store;
import dev.weir.redis.RedisStore;
import dev.weir.redis.SpringDataRedis;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.StringUtils;

/** Builds the Redis store. A class apart, so that the memory store loads no Redis library. */
final class RedisStores {

  private RedisStores() {}

  static Store create(
      WeirProperties properties,
      Settings settings,
      Environment environment,
      ConfigurableListableBeanFactory beans) {
    RedisConnectionFactory factory = connectionFactory(settings, beans);
    requireOneServer(factory, settings);
    RedisStore.Builder store =
        settings.check("weir.store", () -> SpringDataRedis.storeFor(factory));
    WeirProperties.Redis redis = properties.redis();
    WeirProperties.Breaker breaker = properties.breaker();
    settings.check(
        "weir.redis.namespace", () -> store.namespace(namespace(properties, environment)));
    settings.check("weir.redis.timeout", () -> store.timeout(redis.timeout()));
    settings.check(
        "weir.redis.connect-timeout", () -> store.connectTimeout(redis.connectTimeout()));
    settings.check("weir.breaker.threshold", () -> store.breakerThreshold(breaker.threshold()));
    settings.check("weir.breaker.reattempt", () -> store.breakerReattempt(breaker.reattempt()));
    // The bound is for the counts kept while Redis is away, and build() is what checks it.
    store.maxLocalKeys(properties.memory().maxKeys());
    return settings.check("weir.memory.max-keys", store::build);
  }

  static String namespace(WeirProperties properties, Environment environment) {
    String namespace = properties.redis().namespace();
    if (!StringUtils.hasText(namespace)) {
      namespace = environment.getProperty("spring.application.name");
    }
    return StringUtils.hasText(namespace) ? namespace.strip() : "default";
  }

  // Such a factory still reports a standalone server, localhost:6379, where counts would then go.
  private static void requireOneServer(RedisConnectionFactory factory, Settings settings) {
    if ((factory instanceof LettuceConnectionFactory lettuce
            && (lettuce.isClusterAware() || lettuce.isRedisSentinelAware()))
        || (factory instanceof JedisConnectionFactory jedis
            && (jedis.isRedisClusterAware() || jedis.isRedisSentinelAware()))) {
      throw settings.invalid(
          "weir.store",
          "the Redis store does not read Sentinel or Cluster settings. Define a Store bean with"
              + " RedisStore.at(uri), which also takes redis-sentinel://, or set weir.store to memory.");
    }
  }

  private static RedisConnectionFactory connectionFactory(
      Settings settings, ConfigurableListableBeanFactory beans) {
    NamedBeanHolder<RedisConnectionFactory> factory;
    try {
      factory = beans.resolveNamedBean(RedisConnectionFactory.class);
    } catch (NoUniqueBeanDefinitionException several) {
      throw settings.invalid(
          "weir.store",
          "Weir cannot choose among the Redis connection factories "
              + several.getBeanNamesFound()
              + ". Mark one @Primary, or define a Store bean with SpringDataRedis.storeFor.");
    } catch (NoSuchBeanDefinitionException none) {
      throw settings.invalid(
          "weir.store",
          "there is no RedisConnectionFactory bean. Define one, stop excluding Boot's Redis"
              + " auto-configuration, or set weir.store to memory.");
    }
    // As if injected: the store closes before the factory, and counts as one of its users.
    beans.registerDependentBean(factory.getBeanName(), StoreConfiguration.STORE_BEAN);
    return factory.getBeanInstance();
  }
}
