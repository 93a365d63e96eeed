package dev.weir.spring;

import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/** A bean that says who a request is counted against, for the key {@code bean:NAME}. */
@FunctionalInterface
public interface KeyResolver {

  /** The key's value. Null or blank counts the request against the client's address. */
  @Nullable String resolve(HttpServletRequest request);

  /** Whether this reads the authenticated user, and so must be asked after Spring Security. */
  default boolean needsUser() {
    return false;
  }
}
