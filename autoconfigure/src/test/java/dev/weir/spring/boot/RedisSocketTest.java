package dev.weir.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.RedisProcess;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class RedisSocketTest {

  @Test
  void followsAUnixSocket(@TempDir Path folder) {
    var socket = new RedisSocketConfiguration(folder.resolve("s").toString());
    socket.setDatabase(8);
    socket.setUsername("app");
    socket.setPassword("s3cret");
    try (var redis = RedisProcess.start("--unixsocket", socket.getSocket())) {
      RedisApplications.withUser(redis);
      RedisApplications.with(() -> new LettuceConnectionFactory(socket))
          .run(
              context -> {
                RedisApplications.assertCounts(context, redis, 8, "app");
                assertThat(RedisApplications.description(context)).contains(socket.getSocket());
              });
    }
  }
}
