package dev.weir.spring.boot;

import dev.weir.Policy;
import dev.weir.RateLimiters;
import dev.weir.spring.boot.WeirProperties.PolicyProperties;
import dev.weir.spring.rule.Costs;
import dev.weir.spring.rule.Key;
import dev.weir.spring.rule.Overrides;
import dev.weir.spring.rule.Rule;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rule of each entry of {@code weir.policies}. */
final class ConfiguredRules {

  record Entry(ConfiguredPolicy source, Rule rule) {}

  private final Map<String, Entry> byLetters = new LinkedHashMap<>();

  ConfiguredRules(
      List<ConfiguredPolicy> policies,
      RateLimiters limiters,
      KeyText keys,
      TierReader tiers,
      Overrides overrides,
      Settings settings) {
    for (ConfiguredPolicy source : policies) {
      Rule rule = read(source, limiters, keys, tiers, settings);
      overrides.govern(rule, source.paths());
      byLetters.put(Choice.letters(rule.name()), new Entry(source, rule));
    }
  }

  Collection<Entry> all() {
    return byLetters.values();
  }

  @Nullable Entry find(String name) {
    return byLetters.get(Choice.letters(name));
  }

  /** Throws IllegalArgumentException, whose message is the cause and then the fix. */
  Entry named(String name) {
    Entry entry = find(name);
    if (entry == null) {
      List<String> some = all().stream().limit(20).map(other -> other.rule().name()).toList();
      throw new IllegalArgumentException(
          "no policy is named %s. Set weir.policies.%s.limits%s."
              .formatted(name, name, some.isEmpty() ? "" : ", or name one of " + some));
    }
    return entry;
  }

  private static Rule read(
      ConfiguredPolicy source,
      RateLimiters limiters,
      KeyText keys,
      TierReader tiers,
      Settings settings) {
    Policy policy = source.policy();
    PolicyProperties properties = source.properties();
    Key key =
        settings.check(
            source.property("key"),
            () ->
                KeyText.compose(
                    CommaList.split(properties.key()).stream().map(keys::part).toList()));
    List<String> statuses = CommaList.split(properties.count());
    Rule rule =
        new Rule(
            policy.name(),
            key,
            tiers.read(source, limiters.get(policy.name()), key),
            settings.check(
                source.property("cost"),
                () -> Costs.fixed(properties.cost(), policy, !properties.tiers().isEmpty())),
            statuses.isEmpty()
                ? null
                : settings.check(source.property("count"), () -> StatusText.parse(statuses)),
            Duration.ZERO);
    return settings.check(
        source.property("key"), () -> KeyText.checkSuits(rule, policy.blockFor()));
  }
}
