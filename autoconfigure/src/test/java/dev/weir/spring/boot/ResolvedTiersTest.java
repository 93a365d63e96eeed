package dev.weir.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.spring.RateLimitExceededException;
import dev.weir.spring.RateLimited;
import dev.weir.spring.TierResolver;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResolvedTiersTest {

  static class Exports {
    @RateLimited(value = "plans", key = "ip")
    void run() {}
  }

  @ParameterizedTest
  @CsvSource({"PRO_PLUS, 3", "Pro Plus, 3", "pro, 1"})
  void aResolverMaySpellATierAsAnEnumOrADatabaseDoes(String plan, int admitted) {
    Startups.with("weir.policies.plans: {limits: 1/d, tiers.pro-plus.limits: 3/d}")
        .withBean(TierResolver.class, () -> (policy, key) -> plan)
        .withBean(Exports.class)
        .run(
            context -> {
              assertThat(context).hasNotFailed();
              Exports exports = context.getBean(Exports.class);
              for (int i = 0; i < admitted; i++) {
                exports.run();
              }
              assertThatThrownBy(exports::run).isInstanceOf(RateLimitExceededException.class);
            });
  }
}
