package dev.weir.spring.servlet;

import dev.weir.spring.RateLimitExceededException;
import dev.weir.spring.rule.Refusal;
import dev.weir.spring.rule.Tab;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.core.PriorityOrdered;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Answers a refusal that a handler threw, before a catch-all handler can make a 500 of it. */
public final class RefusalResolver implements HandlerExceptionResolver, PriorityOrdered {

  private final RefusalWriter refusals;

  public RefusalResolver(RefusalWriter refusals) {
    this.refusals = refusals;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception thrown) {
    if (!(unwrapped(thrown) instanceof RateLimitExceededException refused)) {
      return null;
    }
    Tab tab = RequestTabs.existing(request);
    if (tab != null) {
      tab.refund();
    }
    try {
      refusals.write(
          Refusal.of(refused),
          new ServletExchange(request, response),
          handler instanceof HandlerMethod method ? method : null);
    } catch (IOException | ServletException e) {
      thrown.addSuppressed(e);
      return null;
    }
    return new ModelAndView();
  }

  /** An exception that the application wraps a refusal in is for its own handlers. */
  private static @Nullable Throwable unwrapped(Throwable thrown) {
    Throwable inner = thrown;
    while (inner instanceof CompletionException
        || inner instanceof ExecutionException
        || inner instanceof UndeclaredThrowableException
        || inner instanceof Cache.ValueRetrievalException
        || inner instanceof ServletException) {
      inner = inner.getCause();
    }
    return inner;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
