package dev.weir.spring.boot;

import static java.util.stream.Collectors.joining;

import dev.weir.Policy;
import java.util.List;
import org.springframework.util.StringUtils;

/** What is in force, on one line of bounded length. */
final class PolicySummary {

  private static final int MOST_POLICIES = 30;
  private static final int LONGEST_POLICY = 200;

  private PolicySummary() {}

  static String of(List<Policy> policies, ConfiguredRules rules, boolean sidecar) {
    if (policies.isEmpty()) {
      return "No policy is set yet: add one under weir.policies, or "
          + (sidecar ? "pass limits to /incr." : "use @RateLimited.");
    }
    int unlisted = policies.size() - MOST_POLICIES;
    return policies.stream()
        .limit(MOST_POLICIES)
        .map(policy -> StringUtils.truncate(describe(policy, rules), LONGEST_POLICY))
        .collect(joining("; ", "Policies: ", unlisted > 0 ? "; and " + unlisted + " more" : ""))
        .replaceAll("\\R", " ");
  }

  private static String describe(Policy policy, ConfiguredRules rules) {
    String text =
        policy.name() + " " + (policy.limits().isEmpty() ? "[unlimited]" : policy.limits());
    ConfiguredRules.Entry entry = rules.find(policy.name());
    if (entry == null) {
      return text;
    }
    List<String> paths = entry.source().paths();
    return "%s%s per %s %s"
        .formatted(
            text,
            entry.rule().shadow() ? " (shadow)" : "",
            entry.rule().key(),
            paths.isEmpty() ? "by name" : "on " + String.join(", ", paths));
  }
}
