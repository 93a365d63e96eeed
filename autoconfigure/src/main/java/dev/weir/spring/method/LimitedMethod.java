package dev.weir.spring.method;

import java.lang.reflect.Method;
import java.util.List;

/**
 * A bean's method and the annotations that govern it.
 *
 * @param handler whether it is a controller's request handler
 */
public record LimitedMethod(Method method, boolean handler, List<Declaration> declarations) {

  /** A handler is limited before it is called, with no proxy, unless its arguments are needed. */
  public boolean needsProxy() {
    return !handler || declarations.stream().anyMatch(Declaration::readsArguments);
  }
}
