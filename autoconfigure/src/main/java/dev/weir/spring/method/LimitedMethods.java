package dev.weir.spring.method;

import dev.weir.spring.RateLimited;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.core.env.PropertyResolver;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds which annotations govern which methods of a bean's class. */
public final class LimitedMethods {

  // By name, since an application need not have Spring's web classes.
  private static final List<String> MAPPINGS =
      List.of(
          "org.springframework.web.bind.annotation.RequestMapping",
          "org.springframework.web.service.annotation.HttpExchange");

  private final Map<Class<?>, Map<Method, LimitedMethod>> byType = new ConcurrentHashMap<>();
  private final PropertyResolver properties;

  public LimitedMethods(PropertyResolver properties) {
    this.properties = properties;
  }

  public Collection<LimitedMethod> in(Class<?> beanType) {
    return byMethod(ClassUtils.getUserClass(beanType)).values();
  }

  /** The method may be the class's own, or one that it implements. */
  public @Nullable LimitedMethod find(Class<?> beanType, Method method) {
    Class<?> type = ClassUtils.getUserClass(beanType);
    Map<Method, LimitedMethod> limited = byMethod(type);
    return limited.isEmpty() ? null : limited.get(AopUtils.getMostSpecificMethod(method, type));
  }

  private Map<Method, LimitedMethod> byMethod(Class<?> type) {
    // Most beans are the framework's own, and searching them would only slow start-up.
    return type.getName().startsWith("org.springframework.")
        ? Map.of()
        : byType.computeIfAbsent(type, this::search);
  }

  private Map<Method, LimitedMethod> search(Class<?> type) {
    List<Declaration> onClass = declaredOn(type);
    Method[] methods =
        ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS);
    Arrays.sort(methods, Comparator.comparing(Method::toString));
    // A controller for GraphQL or messages has no HTTP handlers, and is limited like any other
    // bean.
    boolean controller =
        annotationsOf(type).isPresent(Controller.class)
            && Arrays.stream(methods).anyMatch(LimitedMethods::isMapped);
    Map<Method, LimitedMethod> limited = new LinkedHashMap<>();
    for (Method method : methods) {
      boolean handler = controller && isMapped(method);
      List<Declaration> declarations = declaredOn(method);
      if (declarations.isEmpty() && (controller ? handler : isOperation(method))) {
        declarations = onClass;
      }
      if (!declarations.isEmpty()) {
        limited.put(method, new LimitedMethod(method, handler, declarations));
      }
    }
    return limited;
  }

  /** Those on the nearest place in the hierarchy that has any, so that an override replaces. */
  private List<Declaration> declaredOn(AnnotatedElement element) {
    List<Declaration> nearest = new ArrayList<>();
    for (MergedAnnotation<RateLimited> found :
        annotationsOf(element).stream(RateLimited.class).toList()) {
      var place = (AnnotatedElement) Objects.requireNonNull(found.getSource());
      if (nearest.isEmpty() || nearest.get(0).place().equals(place)) {
        nearest.add(Declaration.of(place, nearest.size(), found.synthesize(), properties));
      }
    }
    return nearest;
  }

  private static boolean isMapped(Method method) {
    return MAPPINGS.stream().anyMatch(annotationsOf(method)::isPresent);
  }

  private static boolean isOperation(Method method) {
    return Modifier.isPublic(method.getModifiers())
        && !Modifier.isStatic(method.getModifiers())
        && !ReflectionUtils.isObjectMethod(method);
  }

  private static MergedAnnotations annotationsOf(AnnotatedElement element) {
    return MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY);
  }
}
