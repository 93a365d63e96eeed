package dev.weir.benchmarks.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.benchmarks.Contender;
import dev.weir.benchmarks.Workload;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Predicate;

/** Spring Cloud Gateway's script, from its jar, called on bare Lettuce with none of the gateway. */
final class GatewayScript implements Contender {
  private static final String SCRIPT = "/META-INF/scripts/request_rate_limiter.lua";

  private final RedisClient client;
  private final RedisCommands<String, String> redis;
  private final String sha1;

  GatewayScript(String redisUri) throws IOException {
    this.client = RedisClient.create(redisUri);
    this.redis = client.connect().sync();
    try (InputStream script = requireNonNull(GatewayScript.class.getResourceAsStream(SCRIPT))) {
      this.sha1 = redis.scriptLoad(new String(script.readAllBytes(), UTF_8));
    }
  }

  @Override
  public String name() {
    return "Gateway";
  }

  @Override
  public Predicate<String> freshLimiter(Workload workload) {
    // The gateway's rate is a whole number a second, so it states 100 a minute as 100 a second
    // at a cost of 60.
    String[] arguments = {"" + workload.perMinute(), "" + workload.perMinute() * 60, "", "60"};
    return key -> {
      String prefix = "request_rate_limiter.{" + key;
      String[] keys = {prefix + "}.tokens", prefix + "}.timestamp"};
      List<Long> reply = redis.evalsha(sha1, ScriptOutputType.MULTI, keys, arguments);
      return reply.get(0) == 1;
    };
  }

  @Override
  public void close() {
    client.shutdown();
  }
}
