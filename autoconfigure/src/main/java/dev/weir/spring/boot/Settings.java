package dev.weir.spring.boot;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The configuration as it was written, so that an error can quote it and say where it stands.
 *
 * <p>Every {@code problem} is the cause in lower case and then the fix: "the period has no unit.
 * Write 100/m."
 */
final class Settings {

  private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("weir");

  private final Iterable<ConfigurationPropertySource> sources;
  private final Binder binder;

  Settings(Environment environment) {
    this.sources = ConfigurationPropertySources.get(environment);
    this.binder = Binder.get(environment);
  }

  /** Binds {@code weir.*}, refusing values of the wrong type and durations without a unit. */
  WeirProperties bind() {
    new UnknownProperties(this).reject();
    return binder.bindOrCreate("weir", Bindable.of(WeirProperties.class), new StrictBinding(this));
  }

  boolean enabled() {
    return binder
        .bind("weir.enabled", Bindable.of(Boolean.class), new StrictBinding(this))
        .orElseGet(() -> true);
  }

  /** An error that quotes the property's value, or all its items. Not for secrets. */
  InvalidSettingException invalid(String property, String problem) {
    ConfigurationPropertyName name = nameOf(property);
    ConfigurationProperty found = find(name);
    if (found == null) {
      return new InvalidSettingException(property + " is not set", problem);
    }
    String value = isList(found, name) ? String.join(", ", items(name)) : text(name);
    return new InvalidSettingException(quote(property, value) + whereIs(found), problem);
  }

  /** An error that quotes one item of a list, counted from 0. Not for secrets. */
  InvalidSettingException invalidItem(String property, int index, String problem) {
    String item = property + "[" + index + "]";
    ConfigurationProperty found = findItem(property, index);
    String value = items(nameOf(property)).get(index);
    return new InvalidSettingException(quote(item, value) + whereIs(found), problem);
  }

  /** An error that names one item of a list by its position alone. */
  InvalidSettingException invalidSecret(String property, int index, String problem) {
    return new InvalidSettingException(
        property + "[" + index + "]" + whereIs(findItem(property, index)), problem);
  }

  /** Runs {@code step}, and blames the property for an IllegalArgumentException from it. */
  <T> T check(String property, Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException e) {
      throw invalid(property, String.valueOf(e.getMessage()));
    }
  }

  /** The value of a property that is no list, with its placeholders resolved. */
  String text(ConfigurationPropertyName name) {
    return binder.bind(name, Bindable.of(String.class)).orElseGet(() -> "");
  }

  /** A list's items, or its one value whole: Boot splits at every comma, even that in 1,000/h. */
  List<String> unsplit(String property) {
    ConfigurationPropertyName name = nameOf(property);
    ConfigurationProperty found = find(name);
    List<String> texts = found == null || isList(found, name) ? items(name) : List.of(text(name));
    return texts.stream().map(String::strip).filter(text -> !text.isEmpty()).toList();
  }

  /** Whether YAML made a number or a boolean of an item, and so may have changed its spelling. */
  boolean isRetyped(String property, int index) {
    ConfigurationProperty found = findItem(property, index);
    return found != null && !(found.getValue() instanceof CharSequence);
  }

  /** Every {@code weir.*} property, from each source that can list what it holds. */
  List<ConfigurationProperty> written() {
    List<ConfigurationProperty> written = new ArrayList<>();
    for (ConfigurationPropertySource source : sources) {
      if (source instanceof IterableConfigurationPropertySource listed) {
        listed.stream()
            .filter(ROOT::isAncestorOf)
            .map(source::getConfigurationProperty)
            .filter(Objects::nonNull)
            .forEach(written::add);
      }
    }
    return written;
  }

  static boolean isEnvironmentVariable(ConfigurationProperty property) {
    return property.getSource() != null
        && property.getSource().getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
  }

  private List<String> items(ConfigurationPropertyName name) {
    return binder.bind(name, Bindable.listOf(String.class)).orElseGet(List::of);
  }

  private @Nullable ConfigurationProperty findItem(String property, int index) {
    ConfigurationPropertyName name = nameOf(property);
    ConfigurationProperty found = find(name);
    return found != null && isList(found, name) ? find(name.append("[" + index + "]")) : found;
  }

  /** The property, or the first item if it is written as a list, in the source that wins. */
  private @Nullable ConfigurationProperty find(ConfigurationPropertyName name) {
    for (ConfigurationPropertySource source : sources) {
      ConfigurationProperty found = source.getConfigurationProperty(name);
      if (found == null) {
        found = source.getConfigurationProperty(name.append("[0]"));
      }
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private static boolean isList(ConfigurationProperty found, ConfigurationPropertyName name) {
    return found.getName().getNumberOfElements() > name.getNumberOfElements();
  }

  private static ConfigurationPropertyName nameOf(String property) {
    return ConfigurationPropertyName.adapt(property, '.');
  }

  private static String quote(String property, String value) {
    return property + " is \"" + value + "\"";
  }

  static String whereIs(@Nullable ConfigurationProperty property) {
    Origin origin = property == null ? null : property.getOrigin();
    if (origin instanceof PropertySourceOrigin inSource && inSource.getOrigin() != null) {
      origin = inSource.getOrigin();
    }
    if (origin instanceof TextResourceOrigin text
        && text.getResource() != null
        && text.getResource().getFilename() != null
        && text.getLocation() != null) {
      return " (%s, line %d)"
          .formatted(text.getResource().getFilename(), text.getLocation().getLine() + 1);
    }
    return origin == null ? "" : " (" + origin + ")";
  }
}
