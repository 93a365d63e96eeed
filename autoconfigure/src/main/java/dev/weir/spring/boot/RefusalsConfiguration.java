package dev.weir.spring.boot;

import static java.util.stream.Collectors.toSet;

import dev.weir.spring.rule.KeyIds;
import dev.weir.spring.rule.KeyMasks;
import dev.weir.spring.rule.KnownTokens;
import dev.weir.spring.rule.MostRefused;
import dev.weir.spring.rule.Tallies;
import java.time.InstantSource;
import java.util.Set;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** Tells who is refused. The sidecar has no reader for that, and so goes without. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnMissingBean(SidecarSettings.class)
class RefusalsConfiguration {

  @Bean
  KeyMasks weirKeyMasks(ConfiguredRules rules, WeirProperties properties) {
    Set<String> shown =
        CommaList.split(properties.showKeys()).stream().map(Choice::letters).collect(toSet());
    return new KeyMasks(
        policy -> {
          ConfiguredRules.Entry entry = rules.find(policy);
          return entry == null || !entry.rule().name().equals(policy) ? null : entry.rule().key();
        },
        policy -> shown.contains(Choice.letters(policy)),
        new KnownTokens(rules.all().stream().map(ConfiguredRules.Entry::rule).toList()));
  }

  @Bean
  KeyIds weirKeyIds() {
    return new KeyIds();
  }

  /** Made only for a bean that reads it, so that no other application pays for it. */
  @Bean
  @Lazy
  MostRefused weirMostRefused(Tallies tallies, KeyMasks masks, KeyIds ids) {
    return new MostRefused(tallies, masks, ids, InstantSource.system());
  }

  @Bean
  RefusalPublisher weirRefusalPublisher(
      Tallies tallies, KeyMasks masks, KeyIds ids, ApplicationEventPublisher context) {
    return new RefusalPublisher(tallies, masks, ids, context);
  }
}
