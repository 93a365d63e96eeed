package dev.weir.spring.boot;

import dev.weir.spring.rule.KeyKind;
import dev.weir.spring.rule.KeyPart;
import dev.weir.spring.rule.PathMatch;
import dev.weir.spring.rule.Route;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.springframework.http.HttpMethod;
import org.springframework.web.util.pattern.PatternParseException;

/** Turns {@code paths}, {@code exclude-paths} and {@code methods} into routes. */
final class RouteReader {

  private static final List<String> METHODS =
      Arrays.stream(HttpMethod.values()).map(HttpMethod::name).toList();

  private static final Pattern REGEX_WILDCARD = Pattern.compile("/\\.\\*(/|$)");

  private final Settings settings;

  RouteReader(Settings settings) {
    this.settings = settings;
  }

  List<Route> read(ConfiguredRules rules) {
    List<Route> routes = new ArrayList<>();
    for (ConfiguredRules.Entry entry : rules.all()) {
      ConfiguredPolicy source = entry.source();
      List<PathMatch> paths =
          patterns(source.property("paths"), source.paths(), PathMatch::including);
      String exclude = source.property("exclude-paths");
      List<PathMatch> excluded =
          patterns(
              exclude, CommaList.split(settings.written().unsplit(exclude)), PathMatch::excluding);
      Set<String> methods =
          settings.check(source.property("methods"), () -> methods(source.properties().methods()));
      if (!paths.isEmpty()) {
        checkCaptured(entry, paths);
        routes.add(new Route(entry.rule(), paths, excluded, methods));
      } else if (!excluded.isEmpty() || !methods.isEmpty()) {
        throw settings.invalid(
            source.property(excluded.isEmpty() ? "methods" : "exclude-paths"),
            "this narrows paths, and the policy has none. Add paths, such as /**.");
      }
    }
    return routes;
  }

  private List<PathMatch> patterns(
      String property, List<String> texts, Function<String, PathMatch> parser) {
    return settings.check(property, () -> texts.stream().map(t -> pattern(t, parser)).toList());
  }

  private static PathMatch pattern(String text, Function<String, PathMatch> parser) {
    if (!Placeholders.requireResolved(text).startsWith("/")) {
      throw new IllegalArgumentException(
          "\"%s\" does not start with a slash, so no path matches it. Write a pattern such as /api/**."
              .formatted(text));
    }
    if (text.matches(".*(\\s[/#]|[;/]/).*")) {
      throw new IllegalArgumentException(
          "\"%s\" has a comment, two slashes in a row, or no comma between two patterns. Write patterns as in /api/**, /login."
              .formatted(text));
    }
    if (REGEX_WILDCARD.matcher(text).find()) {
      throw new IllegalArgumentException(
          "\"%s\" reads as a regular expression, but in a path pattern the dot is a dot. Write /** for everything below, or /.?* for names that start with a dot."
              .formatted(text));
    }
    try {
      return parser.apply(text);
    } catch (PatternParseException e) {
      throw new IllegalArgumentException(
          "\"%s\" is no path pattern (%s). Write one such as /api/** or /items/{id}."
              .formatted(text, e.getMessage()),
          e);
    }
  }

  private static Set<String> methods(List<String> texts) {
    Set<String> methods = new HashSet<>();
    for (String text : CommaList.split(texts)) {
      String method = text.toUpperCase(Locale.ROOT);
      if (!METHODS.contains(method)) {
        throw new IllegalArgumentException(
            "%s is no HTTP method. Write some of %s.".formatted(text, String.join(", ", METHODS)));
      }
      methods.add(method);
    }
    // A HEAD request runs the GET handler.
    if (methods.contains("GET")) {
      methods.add("HEAD");
    }
    return methods;
  }

  private void checkCaptured(ConfiguredRules.Entry entry, List<PathMatch> paths) {
    for (KeyPart part : entry.rule().key().parts()) {
      if (part.kind() == KeyKind.PATH && paths.stream().noneMatch(p -> p.captures(part.name()))) {
        throw settings.invalid(
            entry.source().property("key"),
            "none of the policy's paths has this variable. Put {%s} in one of them."
                .formatted(part.name()));
      }
    }
  }
}
