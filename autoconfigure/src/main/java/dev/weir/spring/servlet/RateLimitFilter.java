package dev.weir.spring.servlet;

import dev.weir.spring.rule.Routes;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Applies the policies that have paths. */
public final class RateLimitFilter implements Filter {

  private final Routes routes;
  private final Gate gate;

  public RateLimitFilter(Routes routes, Gate gate) {
    this.routes = routes;
    this.gate = gate;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    var exchange =
        new ServletExchange((HttpServletRequest) request, (HttpServletResponse) response);
    if (gate.admits(exchange, routes.match(exchange), null)) {
      chain.doFilter(request, response);
    }
  }
}
