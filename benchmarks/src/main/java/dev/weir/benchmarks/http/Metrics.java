package dev.weir.benchmarks.http;

import dev.weir.spring.KeyRefusedEvent;
import dev.weir.spring.rule.MostRefused;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.support.GenericApplicationContext;

/** How much an application watches. All copies share a class path, which has Actuator on it. */
enum Metrics {
  /** As without Actuator. */
  DEFAULT,

  /** Without refusal events either, which no property turns off. */
  OFF,

  /** Actuator, Prometheus, the most refused keys and a listener, but not Boot's request timer. */
  ON,

  /** Also the weir endpoint, whose paths Spring MVC then tries on every request. */
  ENDPOINT;

  /** The summary is kept only where some bean asks for it. */
  record Watcher(MostRefused summary, LongAdder events)
      implements ApplicationListener<KeyRefusedEvent> {
    @Override
    public void onApplicationEvent(KeyRefusedEvent event) {
      events.increment();
    }
  }

  List<String> settings() {
    String unwanted =
        isOn()
            ? ".*WebMvcObservationAutoConfiguration"
            : "org\\.springframework\\..*(actuate|health|micrometer|metrics|Observation).*";
    List<String> excluded =
        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
            .filter(name -> name.matches(unwanted))
            .toList();
    return List.of(
        "spring.autoconfigure.exclude=" + String.join(",", excluded),
        "management.health.redis.enabled=false",
        isOn()
            ? "management.endpoints.web.exposure.include=health,prometheus"
                + (this == ENDPOINT ? ",weir" : "")
            : "management.health.defaults.enabled=false");
  }

  void prepare(GenericApplicationContext context) {
    if (isOn()) {
      context.registerBean(
          Watcher.class, () -> new Watcher(context.getBean(MostRefused.class), new LongAdder()));
    } else if (this == OFF) {
      context.addBeanFactoryPostProcessor(
          beans -> context.removeBeanDefinition("weirRefusalPublisher"));
    }
  }

  private boolean isOn() {
    return this == ON || this == ENDPOINT;
  }

  /** Fails unless all that {@link #ON} promises has been at work. Only a flood fills the summary. */
  static void check(ApplicationContext context, Traffic traffic) {
    String scrape = context.getBean(PrometheusMeterRegistry.class).scrape();
    Watcher watcher = context.getBean(Watcher.class);
    if (!scrape.contains("weir_decisions_total")
        || scrape.contains("http_server_requests")
        || (traffic == Traffic.FLOOD && watcher.summary().top(1).isEmpty())
        || watcher.events().sum() == 0) {
      throw new IllegalStateException("Metrics were not on as described:\n" + scrape);
    }
  }
}
