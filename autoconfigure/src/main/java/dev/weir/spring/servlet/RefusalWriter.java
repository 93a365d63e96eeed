package dev.weir.spring.servlet;

import dev.weir.spring.rule.ProblemBodies;
import dev.weir.spring.rule.Refusal;
import dev.weir.spring.rule.ResponseFields;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.web.method.HandlerMethod;

/** Answers a refused request. It throws nothing and skips the error page, to keep floods cheap. */
public final class RefusalWriter {

  private static final String REFUSED = Refusal.class.getName();

  private final ResponseFields fields;
  private final ProblemBodies bodies;
  private final ApplicationCors cors;
  private final ApplicationHandlers handlers;

  public RefusalWriter(ResponseFields fields, ProblemBodies bodies, ApplicationContext context) {
    this.fields = fields;
    this.bodies = bodies;
    this.cors = new ApplicationCors(context);
    this.handlers = new ApplicationHandlers(context);
  }

  void write(Refusal refusal, ServletExchange exchange, @Nullable HandlerMethod handler)
      throws IOException, ServletException {
    HttpServletResponse response = exchange.response();
    if (refusal.status() == HttpServletResponse.SC_SERVICE_UNAVAILABLE && !response.isCommitted()) {
      dropQuotaFields(response);
    }
    if (cors.allows(exchange.request(), response)) {
      response.addHeader("Access-Control-Expose-Headers", fields.names());
    }
    if (response.isCommitted()) {
      return;
    }
    response.setStatus(refusal.status());
    fields.describeRefusal(refusal, exchange);
    exchange.request().setAttribute(REFUSED, true);
    if (!handlers.answer(refusal, exchange, handler)) {
      byte[] body = bodies.of(refusal);
      response.setContentType(ProblemBodies.CONTENT_TYPE);
      response.setContentLength(body.length);
      response.getOutputStream().write(body);
    }
  }

  /** Whether this is a forward to the application's page for a refusal, which must not loop. */
  static boolean isShowingRefusal(HttpServletRequest request) {
    return request.getDispatcherType() != DispatcherType.REQUEST
        && request.getAttribute(REFUSED) != null;
  }

  /** An earlier stage's fields tell of refunded charges, and an outage has none to replace them. */
  private void dropQuotaFields(HttpServletResponse response) {
    Map<String, List<String>> headers = new LinkedHashMap<>();
    response.getHeaderNames().forEach(n -> headers.put(n, List.copyOf(response.getHeaders(n))));
    if (headers.keySet().removeIf(fields::describesQuota)) {
      // Before Servlet 6.1, nothing else removes a header.
      response.reset();
      headers.forEach(
          (name, values) -> {
            response.setHeader(name, values.get(0));
            values.stream().skip(1).forEach(value -> response.addHeader(name, value));
          });
    }
  }
}
