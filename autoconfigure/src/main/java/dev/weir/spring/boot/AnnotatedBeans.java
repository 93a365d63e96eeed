package dev.weir.spring.boot;

import dev.weir.spring.method.LimitedMethod;
import dev.weir.spring.method.LimitedMethods;
import java.util.ArrayList;
import java.util.List;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Finds the annotated methods of every bean, lazy ones too, without making any. */
record AnnotatedBeans(ConfigurableListableBeanFactory beans, LimitedMethods methods) {
  List<LimitedMethod> allMethods() {
    List<LimitedMethod> found = new ArrayList<>();
    for (String name : beans.getBeanDefinitionNames()) {
      if (!beans.getMergedBeanDefinition(name).isAbstract()) {
        Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
        if (type != null) {
          found.addAll(methods.in(type));
        }
      }
    }
    return found;
  }
}
