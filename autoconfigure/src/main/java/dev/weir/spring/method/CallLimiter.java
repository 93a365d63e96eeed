package dev.weir.spring.method;

import dev.weir.spring.rule.CurrentRequest;
import dev.weir.spring.rule.Enforcer;
import dev.weir.spring.rule.MethodRules;
import dev.weir.spring.rule.Refusal;
import dev.weir.spring.rule.Rule;
import dev.weir.spring.rule.Tab;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.MethodClassKey;

/** Applies a method's rules to each call of it. */
public final class CallLimiter implements MethodInterceptor {

  private final Map<MethodClassKey, Guard> guards = new ConcurrentHashMap<>();
  private final LimitedMethods methods;
  private final MethodRules rules;
  private final Enforcer enforcer;
  private final CurrentRequest currentRequest;

  private record Guard(boolean handler, List<Rule> rules) {}

  public CallLimiter(
      LimitedMethods methods, MethodRules rules, Enforcer enforcer, CurrentRequest currentRequest) {
    this.methods = methods;
    this.rules = rules;
    this.enforcer = enforcer;
    this.currentRequest = currentRequest;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Method method = call.getMethod();
    Guard guard = guardOf(AopUtils.getTargetClass(Objects.requireNonNull(call.getThis())), method);
    Tab request = currentRequest.tab();
    Refusal refusal =
        guard.handler() && request != null
            ? enforcer.admit(request, guard.rules(), call.getArguments())
            : enforcer.admitCall(request, guard.rules(), call.getArguments());
    if (refusal == null) {
      return call.proceed();
    }
    Class<?> result = method.getReturnType();
    if (result == CompletableFuture.class || result == CompletionStage.class) {
      return CompletableFuture.failedFuture(refusal.asException());
    }
    throw refusal.asException();
  }

  private Guard guardOf(Class<?> type, Method method) {
    return guards.computeIfAbsent(
        new MethodClassKey(method, type),
        unused -> {
          LimitedMethod limited = methods.find(type, method);
          return new Guard(limited != null && limited.handler(), rules.atCall(type, method));
        });
  }
}
