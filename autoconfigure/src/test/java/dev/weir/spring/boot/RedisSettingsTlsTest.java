package dev.weir.spring.boot;

import static dev.weir.spring.boot.RedisApplications.assertCounts;
import static dev.weir.spring.boot.RedisApplications.decide;
import static dev.weir.spring.boot.RedisApplications.description;
import static dev.weir.spring.boot.RedisApplications.on;
import static dev.weir.spring.boot.RedisApplications.with;
import static dev.weir.spring.boot.RedisApplications.withUser;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Eventually;
import dev.weir.testing.RedisProcess;
import io.lettuce.core.SslVerifyMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration.JedisClientConfigurationBuilder;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration.LettuceClientConfigurationBuilder;

/** TLS from an SSL bundle, against servers that demand a client certificate. */
class RedisSettingsTlsTest {

  private static final String HOST = "127.0.0.1";
  private static final List<RedisProcess> started = new ArrayList<>();

  private static Certificate serverCertificate;
  private static Certificate clientCertificate;
  private static Server standalone;
  private static Server shard;
  private static Server misnamed;

  /** The process's plain port is only for the test's own look at it. */
  private record Server(RedisProcess process, int tlsPort) {
    static Server start(Certificate certificate, String... more) {
      int port = RedisProcess.freePort();
      Stream<String> tls =
          Stream.of(
              "--tls-port",
              "" + port,
              "--tls-cert-file",
              "" + certificate.file(),
              "--tls-key-file",
              "" + certificate.key(),
              "--tls-ca-cert-file",
              "" + clientCertificate.file(),
              "--tls-protocols",
              "TLSv1.3");
      var process = RedisProcess.start(Stream.concat(Stream.of(more), tls).toArray(String[]::new));
      started.add(process);
      return new Server(process, port);
    }

    String address() {
      return HOST + ":" + tlsPort;
    }
  }

  @BeforeAll
  static void startRedis(@TempDir Path folder) throws Exception {
    serverCertificate = Certificate.create(folder, "server", "ip:" + HOST);
    clientCertificate = Certificate.create(folder, "client", "dns:client.invalid");
    shard =
        Server.start(
            serverCertificate,
            "--cluster-enabled",
            "yes",
            "--tls-cluster",
            "yes",
            "--cluster-port",
            "" + RedisProcess.freePort(),
            "--cluster-announce-ip",
            HOST);
    shard.process().cli("cluster", "addslotsrange", "0", "16383");
    standalone = Server.start(serverCertificate);
    misnamed = Server.start(clientCertificate);
    withUser(standalone.process());
  }

  @AfterAll
  static void stopRedis() {
    started.forEach(RedisProcess::close);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void usesTheBundleForOneServer(String client) {
    trusting(serverCertificate, client, "url=rediss://app:s3cret@" + standalone.address() + "/1")
        .run(
            context -> {
              assertCounts(context, standalone.process(), 1, "app");
              assertThat(description(context)).contains(", TLS,").doesNotContain("s3cret");
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void usesTheBundleForSentinelsAndTheirPrimary(String client) {
    Server sentinel = Server.start(serverCertificate, "--sentinel");
    sentinel.process().cli("sentinel", "monitor", "main", HOST, "" + standalone.tlsPort(), "1");
    trusting(
            serverCertificate,
            client,
            "sentinel.master=main",
            "sentinel.nodes=" + sentinel.address())
        .run(context -> assertCounts(context, standalone.process(), 0, "default"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void usesTheBundleForACluster(String client) {
    Eventually.holds(
        "the Cluster has formed",
        () -> shard.process().cli("cluster", "info").contains("state:ok"));
    trusting(serverCertificate, client, "cluster.nodes=" + shard.address())
        .run(context -> assertCounts(context, shard.process(), 0, "default"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void staysAwayFromAServerThatTheBundleDoesNotTrust(String client) {
    trusting(clientCertificate, client, "url=rediss://" + standalone.address())
        .run(context -> assertThat(decide(context).degraded()).isTrue());
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void keepsToTheBundlesProtocols(String client) {
    trusting(serverCertificate, client, "url=rediss://" + standalone.address())
        .withPropertyValues("spring.ssl.bundle.pem.redis.options.enabled-protocols=TLSv1.2")
        .run(context -> assertThat(decide(context).degraded()).isTrue());
  }

  @ParameterizedTest
  @CsvSource({"FULL, true", "CA, false", "NONE, false"})
  void checksTheServersNameAsLettuceDoes(SslVerifyMode mode, boolean refused) {
    Consumer<LettuceClientConfigurationBuilder> verify = client -> client.useSsl().verifyPeer(mode);
    trusting(clientCertificate, "lettuce", "url=rediss://" + misnamed.address())
        .withInitializer(BootClasses.customizer("Lettuce", verify))
        .run(context -> assertThat(decide(context).degraded()).isEqualTo(refused));
  }

  @ParameterizedTest
  @CsvSource({"HTTPS, true", ", false"})
  void checksTheServersNameAsJedisDoes(String algorithm, boolean refused) {
    var parameters = new SSLParameters();
    parameters.setEndpointIdentificationAlgorithm(algorithm);
    Consumer<JedisClientConfigurationBuilder> verify =
        client -> client.useSsl().sslParameters(parameters);
    trusting(clientCertificate, "jedis", "url=rediss://" + misnamed.address())
        .withInitializer(BootClasses.customizer("Jedis", verify))
        .run(context -> assertThat(decide(context).degraded()).isEqualTo(refused));
    assertThat(parameters.getEndpointIdentificationAlgorithm()).isEqualTo(algorithm);
  }

  @Test
  void aJedisSocketFactoryThatIsNotTheBundlesStopsStartUp() {
    Consumer<JedisClientConfigurationBuilder> own =
        client ->
            client.useSsl().sslSocketFactory((SSLSocketFactory) SSLSocketFactory.getDefault());
    var customized =
        trusting(serverCertificate, "jedis", "url=rediss://" + standalone.address())
            .withInitializer(BootClasses.customizer("Jedis", own));
    assertThat(Startups.reportOf(customized)).contains("SSLSocketFactory", "ssl.bundle");
    assertThat(Startups.reportOf(ownJedis(own))).contains("SSLSocketFactory", "ssl.bundle");
  }

  @Test
  @SuppressWarnings("deprecation") // The replacement for customize is not in Boot 3.5.
  void otherJedisTlsSettingsThatLettuceCannotUseStopStartUp() {
    assertThat(
            Startups.reportOf(
                ownJedis(client -> client.useSsl().hostnameVerifier((host, session) -> false))))
        .contains("HostnameVerifier", "Define a Store bean");
    assertThat(
            Startups.reportOf(
                ownJedis(
                    client ->
                        client.customize(
                            config ->
                                config.sslOptions(
                                    redis.clients.jedis.SslOptions.builder().build())))))
        .contains("TLS settings", "Define a Store bean");
  }

  private static ApplicationContextRunner ownJedis(
      Consumer<JedisClientConfigurationBuilder> change) {
    var client = JedisClientConfiguration.builder();
    change.accept(client);
    var server = new RedisStandaloneConfiguration(HOST, standalone.tlsPort());
    return with(() -> new JedisConnectionFactory(server, client.build()));
  }

  private static ApplicationContextRunner trusting(
      Certificate trusted, String client, String... settings) {
    return on(client, settings)
        .withPropertyValues(
            "spring.data.redis.ssl.bundle=redis",
            "spring.ssl.bundle.pem.redis.truststore.certificate=" + trusted.file().toUri(),
            "spring.ssl.bundle.pem.redis.keystore.certificate=" + clientCertificate.file().toUri(),
            "spring.ssl.bundle.pem.redis.keystore.private-key=" + clientCertificate.key().toUri());
  }
}
