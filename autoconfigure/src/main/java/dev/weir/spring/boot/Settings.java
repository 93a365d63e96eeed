package dev.weir.spring.boot;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyCaching;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.PropertyPlaceholderHelper;
import org.springframework.util.function.SingletonSupplier;

/**
 * The configuration as it was written, so that an error can quote it and say where it stands.
 *
 * <p>Every {@code problem} is the cause in lower case and then the fix: "the period has no unit.
 * Write 100/m."
 */
final class Settings {

  private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("weir");

  /** Where NAME stands in {@code weir.policies.POLICY.tiers.NAME}. */
  private static final int TIER_NAME = 4;

  private static final PropertyPlaceholderHelper PLACEHOLDERS =
      new PropertyPlaceholderHelper("${", "}", ":", '\\', true);

  private final Iterable<ConfigurationPropertySource> sources;
  private final Supplier<List<ConfigurationProperty>> written =
      SingletonSupplier.of(() -> list(ROOT::isAncestorOf));
  private final PlaceholdersResolver placeholders;
  private final Binder binder;

  Settings(Environment environment) {
    this.sources = ConfigurationPropertySources.get(environment);
    this.placeholders = new PropertySourcesPlaceholdersResolver(environment);
    this.binder = new Binder(sources, placeholders);
  }

  /** Binds {@code weir.*}, refusing values of the wrong type and durations without a unit. */
  WeirProperties bind() {
    // Or else Boot checks a changeable source for new names at every look-up.
    try (var unused = ConfigurationPropertyCaching.get(sources).override()) {
      new UnknownProperties(this).reject();
      var handler = new OnePolicyAtATime(new StrictBinding(this));
      return new Binder(handler.narrow(sources), placeholders)
          .bindOrCreate("weir", Bindable.of(WeirProperties.class), handler);
    }
  }

  /** Binds a group that {@link WeirProperties} leaves out, as strictly. */
  <T> T bind(String prefix, Class<T> group) {
    return binder.bindOrCreate(prefix, Bindable.of(group), new StrictBinding(this));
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
      return new InvalidSettingException(shown(property) + " is not set", problem);
    }
    String value = isList(found, name) ? String.join(", ", items(name)) : text(name);
    return new InvalidSettingException(quote(shown(property), value) + whereIs(found), problem);
  }

  /** An error that names the property and where it stands, but not its value. */
  InvalidSettingException invalidUnquoted(String property, String problem) {
    return new InvalidSettingException(property + whereIs(find(nameOf(property))), problem);
  }

  /** An error about a list or a group as a whole, which quotes nothing that it holds. */
  InvalidSettingException invalidGroup(String property, String problem) {
    ConfigurationPropertyName name = nameOf(property);
    ConfigurationProperty first =
        written().stream().filter(p -> name.isAncestorOf(p.getName())).findFirst().orElse(null);
    return new InvalidSettingException(shown(property) + whereIs(first), problem);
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
    if (found == null) {
      return List.of();
    }
    List<String> texts = isList(found, name) ? items(name) : List.of(text(name));
    return texts.stream().map(String::strip).filter(text -> !text.isEmpty()).toList();
  }

  /** Whether the property is written at all, even if blank. */
  boolean isSet(String property) {
    return find(nameOf(property)) != null;
  }

  /**
   * The position of the first item of which YAML made a number or a boolean, and so may have
   * changed the spelling; -1 if there is none.
   */
  int firstRetyped(String property) {
    List<ConfigurationProperty> items = itemsAsWritten(nameOf(property));
    for (int i = 0; i < items.size(); i++) {
      if (isRetyped(items.get(i).getValue())) {
        return i;
      }
    }
    return -1;
  }

  /** Every {@code weir.*} property, from each source that can list what it holds. */
  List<ConfigurationProperty> written() {
    return written.get();
  }

  /** The name for an error. A tier that lists no keys may be a token in the wrong place. */
  String shown(String property) {
    ConfigurationPropertyName name = nameOf(property);
    if (!isInTier(name) || find(name.chop(TIER_NAME + 1).append("keys")) != null) {
      return property;
    }
    ConfigurationPropertyName rest = name.subName(TIER_NAME + 1);
    return name.chop(TIER_NAME) + (rest.isEmpty() ? ".*" : ".*." + rest);
  }

  static boolean isInTier(ConfigurationPropertyName name) {
    return name.getNumberOfElements() > TIER_NAME
        && name.getElement(TIER_NAME - 1, Form.UNIFORM).equals("tiers");
  }

  /** Also follows placeholders, to the properties that they name. */
  private boolean isRetyped(Object value) {
    List<Object> parts = new ArrayList<>(List.of(value));
    PLACEHOLDERS.replacePlaceholders(
        value.toString(),
        placeholder -> {
          ConfigurationProperty found = find(nameOf(placeholder));
          if (found == null) {
            return null;
          }
          parts.add(found.getValue());
          return found.getValue().toString();
        });
    return parts.stream().anyMatch(part -> part instanceof Number || part instanceof Boolean);
  }

  /** The properties with such names, from each source that can list what it holds. */
  List<ConfigurationProperty> list(Predicate<ConfigurationPropertyName> wanted) {
    List<ConfigurationProperty> all = new ArrayList<>();
    for (ConfigurationPropertySource source : sources) {
      if (source instanceof IterableConfigurationPropertySource listed) {
        listed.stream()
            .filter(wanted)
            .map(source::getConfigurationProperty)
            .filter(Objects::nonNull)
            .forEach(all::add);
      }
    }
    return all;
  }

  static boolean isEnvironmentVariable(ConfigurationProperty property) {
    return property.getSource() != null
        && property.getSource().getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
  }

  private List<String> items(ConfigurationPropertyName name) {
    ConfigurationProperty found = find(name);
    if (found != null && isList(found, name)) {
      // Not through the binder, which searches all properties for each list.
      return itemsAsWritten(name).stream().map(item -> text(item.getName())).toList();
    }
    return binder.bind(name, Bindable.listOf(String.class)).orElseGet(List::of);
  }

  /** A list's items, all from the source that wins, or its one value. */
  private List<ConfigurationProperty> itemsAsWritten(ConfigurationPropertyName name) {
    List<ConfigurationProperty> items = new ArrayList<>();
    ConfigurationProperty item = find(name);
    while (item != null) {
      items.add(item);
      ConfigurationPropertySource source = item.getSource();
      item =
          source != null && isList(item, name)
              ? source.getConfigurationProperty(name.append("[" + items.size() + "]"))
              : null;
    }
    return items;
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
    if (property != null && isInTier(property.getName())) {
      // Any other origin repeats the whole name, of which a part may be a token.
      return isEnvironmentVariable(property) ? " (an environment variable)" : "";
    }
    return origin == null ? "" : " (" + origin + ")";
  }
}
