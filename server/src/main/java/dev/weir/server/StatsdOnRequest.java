package dev.weir.server;

import java.util.Map;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Boot would send to localhost:8125 merely because the jar has the registry. */
final class StatsdOnRequest
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {

  private static final String EXPORT = "management.statsd.metrics.export.";

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    ConfigurableEnvironment environment = context.getEnvironment();
    if (!environment.containsProperty(EXPORT + "host")
        && !environment.containsProperty(EXPORT + "port")) {
      environment
          .getPropertySources()
          .addLast(new MapPropertySource("statsdOff", Map.of(EXPORT + "enabled", false)));
    }
  }
}
