package dev.weir.spring.boot;

import dev.weir.spring.method.Declaration;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.springframework.util.ReflectionUtils;

/**
 * Names the policy that an annotation states, as in {@code ReportController.monthly}. The name
 * comes from the code alone, so every instance counts under the same one; and it has a dot, which a
 * configured name cannot.
 */
final class InlineNames {

  private final Map<String, Class<?>> ownerOfShortName = new HashMap<>();

  String of(Declaration declaration) {
    String name =
        declaration.place() instanceof Method method
            ? nameOf(method.getDeclaringClass()) + "." + method.getName() + overloadOf(method)
            : nameOf((Class<?>) declaration.place()) + ".class";
    return declaration.position() == 0 ? name : name + "." + (declaration.position() + 1);
  }

  private String nameOf(Class<?> type) {
    Class<?> owner = ownerOfShortName.computeIfAbsent(type.getSimpleName(), unused -> type);
    return owner == type ? type.getSimpleName() : type.getName();
  }

  private static String overloadOf(Method method) {
    boolean overloaded =
        Arrays.stream(ReflectionUtils.getDeclaredMethods(method.getDeclaringClass()))
            .anyMatch(
                m -> m.getName().equals(method.getName()) && !m.isBridge() && !m.equals(method));
    StringBuilder suffix = new StringBuilder();
    for (int i = 0; overloaded && i < method.getParameterCount(); i++) {
      suffix.append('-').append(method.getParameterTypes()[i].getSimpleName());
    }
    return suffix.toString();
  }
}
