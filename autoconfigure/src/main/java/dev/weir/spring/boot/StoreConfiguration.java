package dev.weir.spring.boot;

import dev.weir.MemoryStore;
import dev.weir.Store;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Builds the store, unless the application has a {@link Store} bean of its own. */
@Configuration(proxyBeanMethods = false)
class StoreConfiguration {

  @Bean
  @ConditionalOnMissingBean
  Store weirStore(WeirProperties properties, Settings settings) {
    return settings.check(
        "weir.memory.max-keys", () -> MemoryStore.withMaxKeys(properties.memory().maxKeys()));
  }

  @Bean
  StoreDescription weirStoreDescription(Store store) {
    return new StoreDescription(store.getClass().getSimpleName());
  }
}
