package dev.weir.spring.method;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.ConstructorResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.IndexAccessor;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.OperatorOverloader;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypeComparator;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.TypedValue;

/**
 * One call's arguments as SpEL's variables. All else comes from a shared context, whose accessors
 * cache what they find by reflection; a standard context for each call costs more than the
 * decision.
 */
final class ArgumentContext implements EvaluationContext {

  private final EvaluationContext shared;
  private final Map<String, Integer> positions;
  private final @Nullable Object[] arguments;

  ArgumentContext(
      EvaluationContext shared, Map<String, Integer> positions, @Nullable Object[] arguments) {
    this.shared = shared;
    this.positions = positions;
    this.arguments = arguments;
  }

  @Override
  public @Nullable Object lookupVariable(String name) {
    Integer position = positions.get(name);
    return position == null ? null : arguments[position];
  }

  /** An expression cannot replace an argument. */
  @Override
  public void setVariable(String name, @Nullable Object value) {}

  @Override
  public TypedValue getRootObject() {
    return shared.getRootObject();
  }

  @Override
  public List<PropertyAccessor> getPropertyAccessors() {
    return shared.getPropertyAccessors();
  }

  @Override
  public List<IndexAccessor> getIndexAccessors() {
    return shared.getIndexAccessors();
  }

  @Override
  public List<ConstructorResolver> getConstructorResolvers() {
    return shared.getConstructorResolvers();
  }

  @Override
  public List<MethodResolver> getMethodResolvers() {
    return shared.getMethodResolvers();
  }

  @Override
  public @Nullable BeanResolver getBeanResolver() {
    return shared.getBeanResolver();
  }

  @Override
  public TypeLocator getTypeLocator() {
    return shared.getTypeLocator();
  }

  @Override
  public TypeConverter getTypeConverter() {
    return shared.getTypeConverter();
  }

  @Override
  public TypeComparator getTypeComparator() {
    return shared.getTypeComparator();
  }

  @Override
  public OperatorOverloader getOperatorOverloader() {
    return shared.getOperatorOverloader();
  }
}
