package dev.weir.spring.servlet;

import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;

/**
 * Gives a refusal the CORS headers that the application would have sent had the request gone on.
 * Without them a browser hides the 429 from the script that caused it.
 */
final class ApplicationCors {

  private static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";

  private final SingletonSupplier<List<Filter>> filters;

  ApplicationCors(ApplicationContext context) {
    // Looked up late: Weir's filter is made before Spring MVC's beans can be.
    this.filters = SingletonSupplier.of(() -> filtersIn(context));
  }

  /** Adds the headers, and tells whether a script from another origin may read the response. */
  boolean allows(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    if (request.getHeader("Origin") == null) {
      return false;
    }
    for (Filter filter : filters.obtain()) {
      if (!response.containsHeader(ALLOW_ORIGIN) && !response.isCommitted()) {
        filter.doFilter(request, response, (unusedRequest, unusedResponse) -> {});
      }
    }
    return response.containsHeader(ALLOW_ORIGIN);
  }

  private static List<Filter> filtersIn(ApplicationContext context) {
    List<Filter> filters = new ArrayList<>(all(context, CorsFilter.class));
    for (FilterRegistrationBean<?> registration : all(context, FilterRegistrationBean.class)) {
      if (registration.getFilter() instanceof CorsFilter filter) {
        filters.add(filter);
      }
    }
    if (ClassUtils.isPresent("org.springframework.security.web.SecurityFilterChain", null)) {
      filters.add(new SecurityCors(context));
    }
    all(context, CorsConfigurationSource.class).forEach(s -> filters.add(new CorsFilter(s)));
    List<HandlerMapping> mappings = all(context, HandlerMapping.class);
    filters.add(new CorsFilter(request -> ofHandler(mappings, request)));
    return filters;
  }

  private static @Nullable CorsConfiguration ofHandler(
      List<HandlerMapping> mappings, HttpServletRequest request) {
    try {
      ServletRequestPathUtils.parseAndCache(request);
      for (HandlerMapping mapping : mappings) {
        HandlerExecutionChain chain = mapping.getHandler(request);
        if (chain != null) {
          return ofChain(chain, request);
        }
      }
      return null;
    } catch (Exception noHandlerFits) {
      // Such as a wrong method or media type, for which Spring MVC sends no CORS headers either.
      return null;
    }
  }

  private static @Nullable CorsConfiguration ofChain(
      HandlerExecutionChain chain, HttpServletRequest request) {
    for (HandlerInterceptor interceptor : chain.getInterceptorList()) {
      if (interceptor instanceof CorsConfigurationSource source) {
        return source.getCorsConfiguration(request);
      }
    }
    return null;
  }

  private static <T> List<T> all(ApplicationContext context, Class<T> type) {
    return context.getBeanProvider(type).orderedStream().toList();
  }
}
