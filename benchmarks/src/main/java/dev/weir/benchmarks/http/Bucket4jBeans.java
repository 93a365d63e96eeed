package dev.weir.benchmarks.http;

import com.giffing.bucket4j.spring.boot.starter.config.cache.SyncCacheResolver;
import com.giffing.bucket4j.spring.boot.starter.config.cache.jcache.JCacheCacheResolver;
import com.giffing.bucket4j.spring.boot.starter.config.cache.redis.jedis.JedisCacheResolver;
import com.giffing.bucket4j.spring.boot.starter.context.metrics.MetricHandler;
import com.github.benmanes.caffeine.jcache.configuration.CaffeineConfiguration;
import com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import org.springframework.context.support.GenericApplicationContext;
import redis.clients.jedis.JedisPool;
import redis.clients.jedis.JedisPoolConfig;

/** What Bucket4j's starter asks of an application, each at its cheapest. */
final class Bucket4jBeans {
  static final String CACHE = "buckets";
  static final String FILTER_KEY = "@clients.of(#root)";

  private Bucket4jBeans() {}

  /** SpEL searches its target's methods on every request, and this has fewer than a request has. */
  public static final class Clients {
    public String of(HttpServletRequest request) {
      return request.getHeader("X-Forwarded-For");
    }
  }

  static void register(GenericApplicationContext context, Storage storage, String redisUri) {
    context.registerBean("clients", Clients.class, Clients::new);
    context.registerBean(
        SyncCacheResolver.class, () -> storage == Storage.MEMORY ? caffeine() : jedis(redisUri));
    // With Micrometer on the class path it would count every request, as Weir's copies do not.
    context.addBeanFactoryPostProcessor(
        beans ->
            Stream.of(beans.getBeanNamesForType(MetricHandler.class, true, false))
                .forEach(context::removeBeanDefinition));
  }

  /** Unbounded, without expiry and without copying, so that it does the least work. */
  private static SyncCacheResolver caffeine() {
    CacheManager caches = new CaffeineCachingProvider().getCacheManager();
    caches.createCache(CACHE, new CaffeineConfiguration<>().setStoreByValue(false));
    return new JCacheCacheResolver(caches);
  }

  /** The starter's only Redis client for Servlet applications. No request waits for the pool. */
  @SuppressWarnings("deprecation") // The starter takes no newer type.
  private static SyncCacheResolver jedis(String redisUri) {
    JedisPoolConfig pool = new JedisPoolConfig();
    pool.setMaxTotal(-1);
    pool.setMaxIdle(-1);
    return new JedisCacheResolver(new JedisPool(pool, URI.create(redisUri)));
  }
}
