package dev.weir.spring.boot;

import dev.weir.spring.address.ClientAddresses;
import dev.weir.spring.rule.Enforcer;
import dev.weir.spring.rule.ProblemBodies;
import dev.weir.spring.rule.ResponseFields;
import dev.weir.spring.rule.Route;
import dev.weir.spring.rule.Routes;
import dev.weir.spring.servlet.FailedLogins;
import dev.weir.spring.servlet.Gate;
import dev.weir.spring.servlet.HandlerLimiter;
import dev.weir.spring.servlet.RateLimitFilter;
import dev.weir.spring.servlet.RefusalResolver;
import dev.weir.spring.servlet.RefusalWriter;
import dev.weir.spring.servlet.RejectedCredentials;
import dev.weir.spring.servlet.RequestTabs;
import dev.weir.spring.servlet.SettlementFilter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Puts the rules in the way of Spring MVC's requests. A filter with nothing to do is left out. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
class ServletConfiguration {

  private final Environment environment;
  private final List<Route> routes;
  private final int securityOrder;

  ServletConfiguration(Environment environment, ConfiguredRules rules, Settings settings) {
    this.environment = environment;
    this.routes = new RouteReader(settings).read(rules);
    // Boot's constant for the default is in another class in each major version.
    this.securityOrder =
        environment.getProperty("spring.security.filter.order", Integer.class, -100);
  }

  @Bean
  FilterRegistrationBean<SettlementFilter> weirSettlementFilter(ConfiguredRules rules) {
    var registration = new WhereNeeded<>(new SettlementFilter());
    registration.setOrder(besideSecurity(-2));
    registration.setDispatcherTypes(DispatcherType.REQUEST);
    registration.setEnabled(rules.all().stream().anyMatch(entry -> entry.rule().counted() != null));
    return registration;
  }

  @Bean
  ArrivalCheck weirArrivalCheck(ClientAddresses addresses) {
    return new ArrivalCheck(addresses, new ForwardedSupport(environment));
  }

  /** Before Spring Security, so that failed logins count. */
  @Bean
  FilterRegistrationBean<RateLimitFilter> weirFilter(Gate gate) {
    return filter(false, gate);
  }

  @Bean
  FilterRegistrationBean<RateLimitFilter> weirUserFilter(Gate gate) {
    return filter(true, gate);
  }

  /** Every handler mapping finds this bean, even where a WebMvcConfigurer would be ignored. */
  @Bean
  MappedInterceptor weirHandlerLimiter(AnnotationRules rules, Gate gate) {
    return new MappedInterceptor(null, new HandlerLimiter(rules, gate));
  }

  @Bean
  RefusalResolver weirRefusalResolver(RefusalWriter refusals) {
    return new RefusalResolver(refusals);
  }

  @Bean
  Gate weirGate(Enforcer enforcer, RequestTabs tabs, RefusalWriter refusals) {
    return new Gate(enforcer, tabs, refusals);
  }

  @Bean
  RequestTabs weirRequestTabs(Enforcer enforcer) {
    return new RequestTabs(enforcer);
  }

  @Bean
  RefusalWriter weirRefusalWriter(
      ResponseFields fields, ProblemBodies bodies, ApplicationContext context) {
    return new RefusalWriter(fields, bodies, context);
  }

  private FilterRegistrationBean<RateLimitFilter> filter(boolean afterSecurity, Gate gate) {
    List<Route> own =
        routes.stream().filter(route -> route.rule().key().needsUser() == afterSecurity).toList();
    var registration =
        new WhereNeeded<>(new RateLimitFilter(new Routes(own, HealthPaths.in(environment)), gate));
    registration.setOrder(besideSecurity(afterSecurity ? 1 : -1));
    registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.FORWARD);
    registration.setEnabled(!own.isEmpty());
    return registration;
  }

  private int besideSecurity(long offset) {
    return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, securityOrder + offset));
  }

  /** Boot logs a filter that is left out as "disabled", which alone reads as if Weir were off. */
  private static final class WhereNeeded<T extends Filter> extends FilterRegistrationBean<T> {

    WhereNeeded(T filter) {
      super(filter);
    }

    @Override
    protected String getDescription() {
      return super.getDescription() + (isEnabled() ? "" : ", which no policy needs,");
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.security.core.Authentication")
  static class WithSpringSecurity {

    @Bean
    RejectedCredentials weirRejectedCredentials(RequestTabs tabs) {
      return new RejectedCredentials(tabs);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.security.web.SecurityFilterChain")
  static class WithSecurityFilters {
    @Bean
    FailedLogins weirFailedLogins(ObjectProvider<SecurityFilterChain> chains) {
      return new FailedLogins(chains);
    }
  }
}
