package dev.weir.spring.method;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.core.Ordered;

/**
 * Puts a service's limit behind its cache and before its transaction, so that a hit is free and a
 * waiting caller holds no connection.
 *
 * <p>No order value can say that, as Spring gives both of those the same one. So the advisors are
 * rearranged, only on beans with a method that is both cached and limited. The cache never moves
 * outwards, where a hit could skip somebody's check.
 */
public final class CacheOrdering implements BeanPostProcessor {

  // By name, since an application need not have transactions.
  private static final String TRANSACTIONS =
      "org.springframework.transaction.interceptor.BeanFactoryTransactionAttributeSourceAdvisor";

  private final LimitedMethods methods;

  public CacheOrdering(LimitedMethods methods) {
    this.methods = methods;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Advised proxy && !proxy.isFrozen()) {
      List<Advisor> outer = new ArrayList<>();
      for (Advisor advisor : proxy.getAdvisors()) {
        if (advisor instanceof BeanFactoryCacheOperationSourceAdvisor cache
            && cachesALimitedCall(cache, AopUtils.getTargetClass(bean))) {
          moveBehind(cache, outer, proxy);
        }
        outer.add(advisor);
      }
    }
    return bean;
  }

  // A handler's limit is on requests, which count whether or not a cache answers them.
  private boolean cachesALimitedCall(BeanFactoryCacheOperationSourceAdvisor cache, Class<?> type) {
    Collection<LimitedMethod> limited = methods.in(type);
    return limited.stream().noneMatch(LimitedMethod::handler)
        && limited.stream()
            .anyMatch(m -> cache.getPointcut().getMethodMatcher().matches(m.method(), type));
  }

  private static void moveBehind(
      BeanFactoryCacheOperationSourceAdvisor cache, List<Advisor> outer, Advised proxy) {
    // From the inside out, so that those that move keep their order.
    for (int i = outer.size() - 1; i >= 0; i--) {
      Advisor advisor = outer.get(i);
      boolean tiedTransaction =
          advisor.getClass().getName().equals(TRANSACTIONS)
              && ((Ordered) advisor).getOrder() == cache.getOrder();
      if (tiedTransaction || advisor instanceof RateLimitAdvisor) {
        proxy.removeAdvisor(advisor);
        proxy.addAdvisor(proxy.indexOf(cache) + 1, advisor);
      }
    }
  }
}
