package dev.weir.spring.servlet;

import dev.weir.spring.rule.ProblemBodies;
import dev.weir.spring.rule.Refusal;
import dev.weir.spring.rule.ResponseFields;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.web.method.HandlerMethod;

/** Answers a refused request. It throws nothing and skips the error page, to keep floods cheap. */
public final class RefusalWriter {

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
    if (cors.allows(exchange.request(), response)) {
      response.addHeader("Access-Control-Expose-Headers", fields.names());
    }
    if (response.isCommitted()) {
      return;
    }
    response.setStatus(refusal.status());
    fields.describeRefusal(refusal, exchange);
    if (!handlers.answer(refusal, exchange, handler)) {
      byte[] body = bodies.of(refusal);
      response.setContentType(ProblemBodies.CONTENT_TYPE);
      response.setContentLength(body.length);
      response.getOutputStream().write(body);
    }
  }
}
