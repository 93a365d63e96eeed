package dev.weir.spring.rule;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The requests to which a rule applies.
 *
 * @param methods in upper case; empty for all
 */
public record Route(
    Rule rule, List<PathMatch> paths, List<PathMatch> excludedPaths, Set<String> methods) {

  /** No handler has been chosen when a route applies, so its own patterns give path variables. */
  public Route {
    rule = rule.withKey(new Key(rule.key().parts().stream().map(p -> bind(p, paths)).toList()));
  }

  /** Whether the rule applies to a path that one of {@link #paths} matches. */
  boolean accepts(String method, String path, boolean finalSlash) {
    return (methods.isEmpty() || methods.contains(method))
        && !PathMatch.anyExcludes(excludedPaths, path, finalSlash);
  }

  private static KeyPart bind(KeyPart part, List<PathMatch> paths) {
    return part.kind() == KeyKind.PATH
        ? KeyPart.ofRequest(
            KeyKind.PATH, part.name(), false, request -> variable(part.name(), paths, request))
        : part;
  }

  private static @Nullable String variable(String name, List<PathMatch> paths, Exchange request) {
    String agreed = null;
    for (String spelling : PathSpellings.of(request)) {
      String value = variable(name, paths, spelling);
      if (value == null) {
        continue;
      }
      if (!request.isForwarded()) {
        return value;
      }
      if (agreed != null && !agreed.equals(value)) {
        // Any of them may be the back end's, so a client could be counted under a made-up one.
        return null;
      }
      agreed = value;
    }
    return agreed;
  }

  private static @Nullable String variable(String name, List<PathMatch> paths, String spelling) {
    for (PathMatch path : paths) {
      String value = path.variable(name, spelling);
      if (value != null) {
        return value;
      }
    }
    return null;
  }
}
