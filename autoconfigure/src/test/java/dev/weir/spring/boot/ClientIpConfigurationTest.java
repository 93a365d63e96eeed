package dev.weir.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.spring.address.ClientAddress;
import dev.weir.spring.address.ClientAddresses;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class ClientIpConfigurationTest {

  private final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withUserConfiguration(PropertiesConfiguration.class, ClientIpConfiguration.class);

  @Test
  void everyPropertyTakesEffectAsPeopleTypeIt() {
    runner
        .withPropertyValues(
            "weir.whitelist=192.0.2.1 , 2001:DB8:1::/48,",
            "weir.client-ip.header= forwarded ",
            "weir.client-ip.excluded[0]=203.0.113.0/24",
            "weir.client-ip.trustedPeers=198.51.100.9",
            "weir.client-ip.ipv6-prefix=48")
        .run(
            context -> {
              var addresses = context.getBean(ClientAddresses.class);
              var header = List.of("for=\"[2001:db8:1:2::9]\", for=203.0.113.4");
              assertThat(addresses.resolve("198.51.100.9", header))
                  .isEqualTo(new ClientAddress("2001:db8:1::/48", true));
              assertThat(addresses.resolve("10.0.0.1", header).key()).isEqualTo("10.0.0.1");
            });
  }

  @ParameterizedTest
  @CsvSource({
    "server.request.header.forwarded.naming=RFC-7239, for=203.0.113.4, 203.0.113.4",
    "weir.client-ip.trusted-peers=10.0.0.1, '203.0.113.4, 10.0.0.2', 10.0.0.2"
  })
  void theDefaultOnKubernetesFollowsTheNamingAndTheTrustedPeers(
      String setting, String line, String client) {
    runner
        .withPropertyValues("spring.main.cloud-platform=kubernetes", setting)
        .run(
            context -> {
              var addresses = context.getBean(ClientAddresses.class);
              assertThat(addresses.resolve("10.0.0.1", List.of(line)).key()).isEqualTo(client);
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          weir.whitelist=10.0.0.1,office  | weir.whitelist[1] is "office"            | Write it like
          weir.client-ip.excluded=::/200  | weir.client-ip.excluded[0] is "::/200"   | such as /64
          weir.client-ip.trusted-peers=   | weir.client-ip.trusted-peers is ""       | List your proxies
          weir.client-ip.depth=0          | weir.client-ip.depth is "0"              | number of proxies
          weir.client-ip.header=X-A, X-B  | weir.client-ip.header is "X-A, X-B"      | Write X-Forwarded-For
          weir.client-ip.ipv6-prefix=129  | weir.client-ip.ipv6-prefix is "129"      | Write 64
          """)
  void aBadSettingStopsStartUpWithItsValueAndTheFix(String setting, String subject, String fix) {
    runner
        .withPropertyValues(setting)
        .run(
            context ->
                assertThat(context).getFailure().rootCause().hasMessageContainingAll(subject, fix));
  }
}
