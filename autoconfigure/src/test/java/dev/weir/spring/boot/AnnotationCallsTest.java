package dev.weir.spring.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.MemoryStore;
import dev.weir.RateLimiter;
import dev.weir.RateLimiters;
import dev.weir.Store;
import dev.weir.spring.RateLimitExceededException;
import dev.weir.spring.RateLimited;
import dev.weir.spring.TierResolver;
import dev.weir.testing.FakeClock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.SimpleTransactionStatus;

class AnnotationCallsTest {

  private final FakeClock clock = new FakeClock();
  private final WebApplicationContextRunner runner =
      Startups.with(
              """
          quota: {name: plain, key: "#p0", cost: 2, wait: 1ms}
          weir.policies.plain.limits: 2/h
          """)
          .withBean(Store.class, () -> new MemoryStore(clock))
          .withBean(Service.class);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCacheHitIsFreeAndARefusedCallOpensNoTransaction(boolean cachingFirst) {
    Transactions transactions = new Transactions();
    runner
        .withUserConfiguration(
            cachingFirst ? Caching.class : Transacting.class,
            cachingFirst ? Transacting.class : Caching.class)
        .withBean(CacheManager.class, ConcurrentMapCacheManager::new)
        .withBean(PlatformTransactionManager.class, () -> transactions)
        .run(
            context -> {
              Service service = context.getBean(Service.class);
              assertThat(List.of(service.cached("a"), service.cached("a"))).containsOnly("a");
              assertThatThrownBy(() -> service.cached("b"))
                  .isInstanceOf(RateLimitExceededException.class);
              assertThat(transactions.begun).isEqualTo(1);
            });
  }

  @Test
  void equalValuesAreOneKey() {
    runner.run(
        context -> {
          Service service = context.getBean(Service.class);
          service.keyedBy(new Customer(7));
          service.keyedBy(new Customer(8));
          service.keyedBy(new int[] {1, 2});
          assertThatThrownBy(() -> service.keyedBy(Optional.of(new Customer(7))))
              .isInstanceOf(RateLimitExceededException.class);
          assertThatThrownBy(() -> service.keyedBy(List.of(1, 2)))
              .isInstanceOf(RateLimitExceededException.class);
        });
  }

  @Test
  void aValueThatIsSpelledByItsIdentityIsNoKey() {
    runner.run(
        context ->
            assertThatThrownBy(() -> context.getBean(Service.class).keyedBy(new Object()))
                .hasMessageContaining("java.lang.Object has no toString() of its own"));
  }

  @Test
  void placeholdersFillEveryAttribute() {
    runner.run(
        context -> {
          context.getBean(Service.class).configured("ann");
          assertThat(context.getBean(RateLimiters.class).get("plain").peek("spel:ann").remaining())
              .isZero();
        });
  }

  @Test
  void aPlainCallWaitsOnItsOwnThread() {
    Startups.with("weir.enabled: true")
        .withBean(Patient.class)
        .run(
            context -> {
              Patient patient = context.getBean(Patient.class);
              assertThat(List.of(patient.call(), patient.call(), patient.call()))
                  .containsOnly(Thread.currentThread());
            });
  }

  @Test
  void thePublicMethodsOfAnAnnotatedInterfaceShareOneCount() {
    runner
        .withBean(Till.class)
        .run(
            context -> {
              Shop shop = context.getBean(Shop.class);
              shop.buy();
              assertThatThrownBy(shop::sell).isInstanceOf(RateLimitExceededException.class);
            });
  }

  @Test
  void argumentsGoByTheirNamesOnTheAnnotatedMethod() {
    runner
        .withBean(Courier.class)
        .run(
            context -> {
              context.getBean(Mail.class).send("ann", "bob", 3);
              RateLimiter sent = context.getBean(RateLimiters.class).get("Mail.send");
              assertThat(sent.peek("spel:ann").remaining()).isEqualTo(2);
            });
  }

  @Test
  void aTierFollowsItsPolicyInWhatItDoesNotSet() {
    Startups.with("weir.policies.plans: {limits: 5/h, tiers.small: {limits: 1/h}}")
        .withBean(TierResolver.class, () -> (policy, key) -> "small")
        .withBean(Store.class, () -> new MemoryStore(clock))
        .withBean(Tiered.class)
        .run(
            context -> {
              RateLimiters limiters = context.getBean(RateLimiters.class);
              Tiered tiered = context.getBean(Tiered.class);
              tiered.call();
              limiters.define(limiters.get("plans").policy().withBlockFor(Duration.ofDays(1)));
              assertThatThrownBy(tiered::call)
                  .isInstanceOfSatisfying(
                      RateLimitExceededException.class,
                      e -> assertThat(e.decision().blockedFor()).isEqualTo(Duration.ofDays(1)));
            });
  }

  record Customer(int id) {}

  @EnableCaching
  static class Caching {}

  @EnableTransactionManagement
  static class Transacting {}

  static class Service {
    @Cacheable("quotes")
    @Transactional
    @RateLimited(limits = "1/h", key = "global")
    public String cached(String symbol) {
      return symbol;
    }

    @RateLimited(limits = "1/h", key = "#value")
    void keyedBy(Object value) {}

    @RateLimited(
        value = "${quota.name}",
        key = "${quota.key}",
        cost = "${quota.cost}",
        maxWait = "${quota.wait}")
    void configured(String user) {}
  }

  static class Patient {
    @RateLimited(limits = "1/50ms", key = "global", maxWait = "30s")
    Thread call() {
      return Thread.currentThread();
    }
  }

  static class Tiered {
    @RateLimited(value = "plans", key = "ip")
    void call() {}
  }

  @RateLimited(limits = "1/h", key = "global")
  interface Shop {
    void buy();

    void sell();
  }

  static class Till implements Shop {
    @Override
    public void buy() {}

    @Override
    public void sell() {}
  }

  interface Mail {
    @RateLimited(limits = "5/h", key = "#user", cost = "#copies")
    void send(String user, String recipient, int copies);
  }

  static class Courier implements Mail {
    @Override
    public void send(String sender, String user, int count) {}
  }

  static class Transactions implements PlatformTransactionManager {
    int begun;

    @Override
    public TransactionStatus getTransaction(TransactionDefinition definition) {
      begun++;
      return new SimpleTransactionStatus();
    }

    @Override
    public void commit(TransactionStatus status) {}

    @Override
    public void rollback(TransactionStatus status) {}
  }
}
