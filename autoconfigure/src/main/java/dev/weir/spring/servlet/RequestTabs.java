package dev.weir.spring.servlet;

import dev.weir.spring.rule.CurrentRequest;
import dev.weir.spring.rule.Enforcer;
import dev.weir.spring.rule.Tab;
import jakarta.servlet.ServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Keeps each request's tab in an attribute, where every dispatch finds it. */
public final class RequestTabs implements CurrentRequest {

  private static final String ATTRIBUTE = Tab.class.getName();

  private final Enforcer enforcer;

  public RequestTabs(Enforcer enforcer) {
    this.enforcer = enforcer;
  }

  @Override
  public @Nullable Tab tab() {
    return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes held
            && held.getResponse() != null
        ? of(new ServletExchange(held.getRequest(), held.getResponse()))
        : null;
  }

  Tab of(ServletExchange exchange) {
    Tab tab = existing(exchange.request());
    if (tab == null) {
      tab = enforcer.open(exchange);
      exchange.request().setAttribute(ATTRIBUTE, tab);
    } else {
      tab.follow(exchange);
    }
    return tab;
  }

  static @Nullable Tab existing(ServletRequest request) {
    return (Tab) request.getAttribute(ATTRIBUTE);
  }
}
