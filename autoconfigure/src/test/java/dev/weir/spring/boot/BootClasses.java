package dev.weir.spring.boot;

import dev.weir.testing.RedisServer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.util.ClassUtils;

/** Boot's Redis classes under whichever name they have, so that tests run on 3.5 and on 4. */
final class BootClasses {

  private BootClasses() {}

  static Class<?> redisAutoConfiguration() {
    return redisClass("RedisAutoConfiguration");
  }

  /** Registers the kind of bean that {@code @ServiceConnection} does. */
  static void registerConnectionDetails(GenericApplicationContext context, RedisServer redis) {
    Class<?> details = redisClass("RedisConnectionDetails");
    InvocationHandler handler =
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "getStandalone" ->
                  method
                      .getReturnType()
                      .getMethod("of", String.class, int.class)
                      .invoke(null, redis.host(), redis.port());
              default ->
                  method.isDefault()
                      ? InvocationHandler.invokeDefault(proxy, method, arguments)
                      : method.invoke(redis, arguments);
            };
    context
        .getBeanFactory()
        .registerSingleton(
            "redisContainerDetails",
            Proxy.newProxyInstance(details.getClassLoader(), new Class<?>[] {details}, handler));
  }

  /** Registers Boot's customizer of the Lettuce or the Jedis client's configuration. */
  @SuppressWarnings("unchecked")
  static <B> ApplicationContextInitializer<ConfigurableApplicationContext> customizer(
      String client, Consumer<B> change) {
    Class<?> type = redisClass(client + "ClientConfigurationBuilderCustomizer");
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (!method.getName().equals("customize")) {
            return method.invoke(change, arguments);
          }
          change.accept((B) arguments[0]);
          return null;
        };
    Object bean = Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    return context -> context.getBeanFactory().registerSingleton("customizer", bean);
  }

  private static Class<?> redisClass(String name) {
    return Stream.of(
            "org.springframework.boot.data.redis.autoconfigure." + name,
            "org.springframework.boot.data.redis.autoconfigure.Data" + name,
            "org.springframework.boot.autoconfigure.data.redis." + name)
        .filter(type -> ClassUtils.isPresent(type, null))
        .findFirst()
        .map(type -> ClassUtils.resolveClassName(type, null))
        .orElseThrow();
  }
}
