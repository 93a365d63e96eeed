package dev.weir.spring.rule;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The tally of each tier of each policy. Rules fetch theirs once, when they are built. */
public final class Tallies {

  /** The tier of everyone who is in no other. */
  public static final String DEFAULT_TIER = "default";

  private final Map<List<String>, Tally> byName = new LinkedHashMap<>();
  private final List<Consumer<Tally>> watchers = new ArrayList<>();

  public synchronized Tally of(String policy, String tier) {
    Tally tally = byName.get(List.of(policy, tier));
    if (tally == null) {
      tally = new Tally(policy, tier);
      byName.put(List.of(policy, tier), tally);
      for (Consumer<Tally> watcher : watchers) {
        watcher.accept(tally);
      }
    }
    return tally;
  }

  /** Shows the watcher every tally, present and future. */
  public synchronized void watch(Consumer<Tally> watcher) {
    watchers.add(watcher);
    byName.values().forEach(watcher);
  }
}
