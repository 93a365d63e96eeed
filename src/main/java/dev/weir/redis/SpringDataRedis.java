package dev.weir.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import java.util.List;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Points a Redis store at the server that an application's Spring Data Redis uses. */
public final class SpringDataRedis {
  private SpringDataRedis() {}

  /**
   * Starts on a store with the factory's address, database and credentials. Only its settings are
   * read: the store makes a connection of its own.
   */
  public static RedisStore.Builder storeFor(RedisConnectionFactory factory) {
    if (factory instanceof LettuceConnectionFactory lettuce) {
      SslOptions ssl =
          lettuce
              .getClientConfiguration()
              .getClientOptions()
              .map(ClientOptions::getSslOptions)
              .orElseGet(SslOptions::create);
      return new RedisStore.Builder(
          new Servers(
              List.of(uri(lettuce.getStandaloneConfiguration(), lettuce.isUseSsl())), false, ssl));
    }
    if (factory instanceof JedisConnectionFactory jedis
        && jedis.getStandaloneConfiguration() != null) {
      return new RedisStore.Builder(
          new Servers(
              List.of(uri(jedis.getStandaloneConfiguration(), jedis.isUseSsl())),
              false,
              SslOptions.create()));
    }
    throw new IllegalArgumentException(
        "the settings of a %s cannot be read. Define a Store bean with RedisStore.at(uri)."
            .formatted(factory.getClass().getName()));
  }

  private static RedisURI uri(RedisStandaloneConfiguration server, boolean ssl) {
    RedisURI.Builder uri =
        RedisURI.Builder.redis(server.getHostName(), server.getPort())
            .withDatabase(server.getDatabase())
            .withSsl(ssl);
    String username = server.getUsername();
    char[] password = server.getPassword().toOptional().orElse(new char[0]);
    if (username != null && !username.isBlank()) {
      uri.withAuthentication(username, password);
    } else if (password.length > 0) {
      uri.withPassword(password);
    }
    return uri.build();
  }
}
