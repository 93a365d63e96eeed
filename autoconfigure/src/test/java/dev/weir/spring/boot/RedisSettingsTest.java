package dev.weir.spring.boot;

import static dev.weir.spring.boot.RedisApplications.address;
import static dev.weir.spring.boot.RedisApplications.assertCounts;
import static dev.weir.spring.boot.RedisApplications.decide;
import static dev.weir.spring.boot.RedisApplications.description;
import static dev.weir.spring.boot.RedisApplications.on;
import static dev.weir.spring.boot.RedisApplications.with;
import static dev.weir.spring.boot.RedisApplications.withUser;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Eventually;
import dev.weir.testing.RedisCluster;
import dev.weir.testing.RedisProcess;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfigBuilderCustomizer;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;
import redis.clients.jedis.DefaultRedisCredentials;

/** Weir goes where the application's own Redis settings lead, on either client. */
class RedisSettingsTest {

  private static final RedisProcess redis = withUser(RedisProcess.start());
  private static final RedisCluster cluster = RedisCluster.start(0);

  @AfterAll
  static void stopRedis() {
    redis.close();
    cluster.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void followsHostPortDatabaseAndUser(String client) {
    on(
            client,
            "host=" + redis.host(),
            "port=" + redis.port(),
            "database=3",
            "username=app",
            "password=s3cret")
        .run(
            context -> {
              assertCounts(context, redis, 3, "app");
              assertThat(description(context))
                  .isEqualTo(
                      "redis (standalone at %s, database 3, namespace default)", address(redis));
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void followsAUrl(String client) {
    on(client, "url=redis://app:s3cret@" + address(redis) + "/4")
        .run(context -> assertCounts(context, redis, 4, "app"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void aPasswordWithABlankUserNameIsTheDefaultUsers(String client) {
    try (var locked = RedisProcess.start("--requirepass", "s3cret")) {
      on(client, "host=" + locked.host(), "port=" + locked.port(), "username=", "password=s3cret")
          .run(context -> assertThat(decide(context).degraded()).isFalse());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void connectionDetailsWinOverProperties(String client) {
    on(client, "url=redis://" + redis.host() + ":" + RedisProcess.freePort() + "/5")
        .withInitializer(
            context ->
                BootClasses.registerConnectionDetails((GenericApplicationContext) context, redis))
        .run(context -> assertCounts(context, redis, 0, "default"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void followsSentinelsThatHaveAUserOfTheirOwn(String client) {
    try (var sentinel = RedisProcess.start("--sentinel")) {
      sentinel.cli("sentinel", "monitor", "main", redis.host(), "" + redis.port(), "1");
      sentinel.cli("acl", "setuser", "watcher", "on", ">other", "&*", "+@all");
      sentinel.cli("acl", "setuser", "default", "off");
      on(
              client,
              "sentinel.master=main",
              "sentinel.nodes=" + address(sentinel),
              "sentinel.username=watcher",
              "sentinel.password=other",
              "database=2",
              "username=app",
              "password=s3cret")
          .run(
              context -> {
                assertCounts(context, redis, 2, "app");
                assertThat(description(context))
                    .isEqualTo("redis (Sentinel primary main, database 2, namespace default)");
              });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void reachesEveryShardOfAClusterFromOneSeed(String client) {
    cluster.nodes().forEach(node -> withUser(node).cli("flushall"));
    String seed = address(cluster.nodes().get(0));
    on(client, "cluster.nodes=" + seed, "username=app", "password=s3cret")
        .run(
            context -> {
              for (int i = 0; i < 100; i++) {
                assertThat(decide(context).degraded()).isFalse();
              }
              for (RedisProcess node : cluster.nodes()) {
                assertThat(node.cli("keys", "*")).startsWith("weir:");
                assertThat(node.cli("client", "list")).containsPattern("cmd=eval.* user=app ");
              }
              assertThat(description(context))
                  .isEqualTo("redis (Cluster at %s, namespace default)", seed);
            });
  }

  @Test
  void findsThePrimaryAmongStaticNodesAndFollowsAPromotion() {
    try (var first = RedisProcess.start();
        var second = RedisProcess.start()) {
      first.cli("replicaof", second.host(), "" + second.port());
      var nodes = new RedisStaticMasterReplicaConfiguration(first.host(), RedisProcess.freePort());
      nodes.addNode(first.host(), first.port());
      nodes.addNode(second.host(), second.port());
      nodes.setDatabase(6);
      with(() -> new LettuceConnectionFactory(nodes))
          .run(
              context -> {
                assertCounts(context, second, 6, "default");
                first.cli("replicaof", "no", "one");
                second.cli("replicaof", first.host(), "" + first.port());
                Eventually.holds(
                    "counts reach the promoted replica", () -> !decide(context).degraded());
                assertCounts(context, first, 6, "default");
              });
    }
  }

  @Test
  void asksLettucesCredentialsProviderAgainForEachConnection() {
    var credentials = new AtomicReference<>(RedisCredentials.just("app", "s3cret"));
    var providers =
        new RedisCredentialsProviderFactory() {
          @Override
          public RedisCredentialsProvider createCredentialsProvider(RedisConfiguration ignored) {
            return RedisCredentialsProvider.from(credentials::get);
          }
        };
    var client = LettuceClientConfiguration.builder().redisCredentialsProviderFactory(providers);
    with(() -> new LettuceConnectionFactory(server(), client.build()))
        .run(
            context -> {
              assertCounts(context, redis, 0, "app");
              redis.cli("acl", "setuser", "next", "on", ">token", "~*", "+@all");
              credentials.set(RedisCredentials.just("next", "token"));
              redis.cli("client", "kill", "user", "app");
              decide(context);
              assertCounts(context, redis, 0, "next");
            });
  }

  @Test
  void followsLettucesAddressResolverAndLeavesItsThreadsRunning() {
    var resolver =
        MappingSocketAddressResolver.create(
            (HostAndPort named) -> HostAndPort.of(redis.host(), redis.port()));
    var resources = ClientResources.builder().socketAddressResolver(resolver).build();
    var unreachable = new RedisStandaloneConfiguration(redis.host(), RedisProcess.freePort());
    var client = LettuceClientConfiguration.builder().clientResources(resources).build();
    try {
      with(() -> new LettuceConnectionFactory(unreachable, client))
          .run(context -> assertCounts(context, redis, 0, "default"));
      assertThat(resources.eventExecutorGroup().isShuttingDown()).isFalse();
    } finally {
      resources.shutdown().syncUninterruptibly();
    }
  }

  @Test
  void followsJedisCredentialsAndDatabaseFromACustomizer() {
    with(jedis(
            config -> config.database(7).credentials(new DefaultRedisCredentials("app", "s3cret"))))
        .run(context -> assertCounts(context, redis, 7, "app"));
  }

  @Test
  void aJedisAddressMapperStopsStartUp() {
    assertThat(Startups.reportOf(with(jedis(config -> config.hostAndPortMapper(named -> named)))))
        .contains("HostAndPortMapper", "Define a Store bean");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readsTheFactoryBehindAProxy(boolean subclass) {
    var proxy = new ProxyFactory(new LettuceConnectionFactory(server()));
    proxy.setProxyTargetClass(subclass);
    with(() -> (RedisConnectionFactory) proxy.getProxy())
        .run(context -> assertCounts(context, redis, 0, "default"));
  }

  @SuppressWarnings("deprecation") // Its replacement is not in Boot 3.5.
  private static Supplier<RedisConnectionFactory> jedis(JedisClientConfigBuilderCustomizer change) {
    return () ->
        new JedisConnectionFactory(
            server(), JedisClientConfiguration.builder().customize(change).build());
  }

  private static RedisStandaloneConfiguration server() {
    return new RedisStandaloneConfiguration(redis.host(), redis.port());
  }
}
