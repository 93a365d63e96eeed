package dev.weir.spring.boot;

import dev.weir.spring.rule.PathMatch;
import java.util.ArrayList;
import java.util.List;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Where Actuator answers health probes. Limiting those would get a busy instance restarted. */
final class HealthPaths {

  private static final String ACTUATOR =
      "org.springframework.boot.actuate.endpoint.annotation.Endpoint";

  private HealthPaths() {}

  static List<PathMatch> in(Environment environment) {
    List<PathMatch> paths = new ArrayList<>();
    if (!ClassUtils.isPresent(ACTUATOR, null)) {
      return paths;
    }
    String servlet = part(environment, "spring.mvc.servlet.path", "");
    String base = part(environment, "management.endpoints.web.base-path", "/actuator");
    String health = part(environment, "management.endpoints.web.path-mapping.health", "health");
    // An endpoint mapped to the root must not exempt the whole application.
    paths.add(
        PathMatch.excluding(
            (base + health).isEmpty() ? servlet + "/" : servlet + base + health + "/**"));
    String probes = "management.endpoint.health.probes.add-additional-paths";
    if (environment.getProperty(probes, Boolean.class, false)) {
      paths.add(PathMatch.excluding(servlet + "/livez"));
      paths.add(PathMatch.excluding(servlet + "/readyz"));
    }
    return paths;
  }

  /** With a slash before and none after, or empty. */
  private static String part(Environment environment, String property, String fallback) {
    String text = environment.getProperty(property, fallback).strip();
    String bare =
        StringUtils.trimTrailingCharacter(StringUtils.trimLeadingCharacter(text, '/'), '/');
    return bare.isEmpty() ? "" : "/" + bare;
  }
}
