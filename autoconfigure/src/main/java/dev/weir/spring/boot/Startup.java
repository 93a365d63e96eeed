package dev.weir.spring.boot;

import static java.util.stream.Collectors.joining;

import dev.weir.Policy;
import dev.weir.RateLimiters;
import dev.weir.spring.method.LimitedMethod;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The last checks, once every bean is known, and then the one line that says what is in force. */
final class Startup implements SmartInitializingSingleton {

  private static final Log log = LogFactory.getLog("dev.weir.Weir");
  private static final int MOST_LISTED = 50;
  private static final String NEEDS_MVC =
      "requests are limited only under Spring MVC, and this application serves them another way."
          + " Use Spring MVC, or call RateLimiters from your own filter.";

  private final ConfigurableApplicationContext context;

  Startup(ConfigurableApplicationContext context) {
    this.context = context;
  }

  @Override
  public void afterSingletonsInstantiated() {
    List<LimitedMethod> annotated =
        context.getBean(AnnotationRules.class).readAll(context.getBeanFactory());
    if (has(Serving.class) && !has(ServletConfiguration.class)) {
      rejectRequestLimits(annotated);
    }
    log.info(
        "Weir keeps its counts in %s. %s"
            .formatted(
                context.getBean(StoreDescription.class).text(),
                describe(context.getBean(RateLimiters.class).policies())));
  }

  private void rejectRequestLimits(List<LimitedMethod> annotated) {
    for (ConfiguredPolicy policy : context.getBean(ConfiguredPolicies.class).all()) {
      if (!policy.properties().paths().isEmpty()) {
        throw context.getBean(Settings.class).invalid(policy.property("paths"), NEEDS_MVC);
      }
    }
    for (LimitedMethod method : annotated) {
      if (method.handler()) {
        throw AnnotationText.misplaced(method.method(), NEEDS_MVC);
      }
    }
  }

  private boolean has(Class<?> bean) {
    return context.getBeanNamesForType(bean).length > 0;
  }

  private static String describe(List<Policy> policies) {
    if (policies.isEmpty()) {
      return "No policy is set yet: add one under weir.policies, or use @RateLimited.";
    }
    int unlisted = policies.size() - MOST_LISTED;
    return policies.stream()
        .limit(MOST_LISTED)
        .map(p -> p.name() + " " + (p.limits().isEmpty() ? "[unlimited]" : p.limits()))
        .collect(joining(", ", "Policies: ", unlisted > 0 ? " and " + unlisted + " more" : ""));
  }

  /** A bean only in an application that serves HTTP, by whatever means. */
  @ConditionalOnWebApplication
  static final class Serving {}
}
