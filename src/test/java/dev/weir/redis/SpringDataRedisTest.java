package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Settings that lead nowhere. The auto-configuration's tests cover those that lead to a server. */
class SpringDataRedisTest {

  @Test
  void incompleteSettingsAreRefusedWithThePropertyToSet() {
    assertRefused(new RedisClusterConfiguration(), "spring.data.redis.cluster.nodes");
    assertRefused(new RedisSentinelConfiguration(), "spring.data.redis.sentinel.master");
    assertRefused(
        new RedisSentinelConfiguration().master("main"), "spring.data.redis.sentinel.nodes");
  }

  @Test
  void anUnknownKindOfSettingsIsNotTakenForLocalhost() {
    assertRefused(new RedisConfiguration() {}, "RedisStore.at");
  }

  @Test
  void aUnixSocketWithoutANativeTransportIsRefused() {
    assertRefused(new RedisSocketConfiguration("unused.sock"), "netty-transport-native-epoll");
  }

  private static void assertRefused(RedisConfiguration settings, String fix) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SpringDataRedis.storeFor(new LettuceConnectionFactory(settings)))
        .withMessageContaining(fix);
  }
}
