package dev.weir.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.SharedMap;
import dev.weir.SharedMap.Value;
import dev.weir.Store;
import dev.weir.testing.Eventually;
import dev.weir.testing.SharedMapContract;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jgroups.protocols.DISCARD;
import org.jgroups.protocols.FD_ALL3;
import org.jgroups.protocols.VERIFY_SUSPECT2;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.stack.Protocol;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PeersMapTest extends SharedMapContract {
  private static final PeersStore ONE = found(node());
  private static final PeersStore ANOTHER = node().seeds(ONE.self()).build();

  @TempDir Path directory;

  private static PeersStore.Builder node() {
    return PeersStore.builder()
        .bind("127.0.0.1:0")
        .secret("correct-horse-battery-staple")
        .timeout(Duration.ofSeconds(10));
  }

  /** Starts a cluster's first node, without the usual wait for others. */
  private static PeersStore found(PeersStore.Builder node) {
    var usual = node.testStack;
    node.testStack =
        stack -> {
          ((GMS) stack.get(stack.size() - 1)).setJoinTimeout(50);
          return usual.apply(stack);
        };
    PeersStore first = node.build();
    node.testStack = usual;
    return first;
  }

  @AfterAll
  static void stop() {
    ANOTHER.close();
    ONE.close();
  }

  @Override
  protected Store one() {
    return ONE;
  }

  @Override
  protected Store another() {
    return ANOTHER;
  }

  @Test
  void aNodeThatJoinsHasEveryEntryBeforeItServes() {
    SharedMap map = ONE.sharedMap("large");
    // These keys share a hash code, so their bucket takes several pages.
    for (int i = 0; i < 64; i++) {
      map.put(
          Integer.toBinaryString(64 + i).replace("0", "Aa").replace("1", "BB"), "x".repeat(4096));
      map.put("key" + i, "1/s");
    }
    try (PeersStore late = node().seeds(ONE.self()).build()) {
      assertThat(late.sharedMap("large").all()).hasSize(128).isEqualTo(map.all());
    }
  }

  @Test
  void bothSidesOfAPartitionTakeWritesAndAgreeOnceItHeals() {
    DISCARD wall = new DISCARD();
    try (PeersStore east = found(behind(new DISCARD()));
        PeersStore west = behind(wall).seeds(east.self()).build()) {
      SharedMap eastern = east.sharedMap("rates");
      SharedMap western = west.sharedMap("rates");
      eastern.put("dropped", "old");
      wall.discardAll(true);
      Eventually.holds(
          "they have parted", () -> east.members().size() + west.members().size() == 2);
      western.remove("dropped");
      western.put("contested", "earlier");
      var expected =
          Map.of("contested", eastern.put("contested", "later"), "own", western.put("own", "1/s"));
      assertThat(eastern.all()).containsOnlyKeys("dropped", "contested");

      wall.discardAll(false);
      Eventually.holds(
          "both agree", () -> eastern.all().equals(expected) && western.all().equals(expected));
    }
  }

  /** A node that is quick to give up on the others. */
  private static PeersStore.Builder behind(DISCARD wall) {
    PeersStore.Builder node = node().cluster("parted");
    node.testStack =
        usual -> {
          List<Protocol> stack = new ArrayList<>(usual);
          stack.add(1, wall.excludeItself(true));
          for (Protocol protocol : usual) {
            if (protocol instanceof FD_ALL3 heartbeats) {
              heartbeats.setInterval(200).setTimeout(1_000);
            } else if (protocol instanceof VERIFY_SUSPECT2) {
              protocol.setValue("timeout", 200L);
            }
          }
          return stack;
        };
    return node;
  }

  @Test
  void aClusterRestartedFromAnOldAndANewFileEndsUpWithTheLatest() {
    PeersStore.Builder early = node().cluster("restarted").stateDir(directory.resolve("early"));
    PeersStore.Builder late = node().cluster("restarted").stateDir(directory.resolve("late"));
    Value changed;
    try (PeersStore leavesLate = found(late)) {
      SharedMap rates = leavesLate.sharedMap("rates");
      try (PeersStore leavesEarly = early.seeds(leavesLate.self()).build()) {
        leavesEarly.sharedMap("rates").put("dropped", "old");
        rates.put("changed", "old");
      }
      rates.remove("dropped");
      changed = rates.put("changed", "new");
    }
    try (PeersStore first = found(early.seeds())) {
      assertThat(first.sharedMap("rates").all()).containsOnlyKeys("dropped", "changed");
      try (PeersStore second = late.seeds(first.self()).build()) {
        Map<String, Value> latest = Map.of("changed", changed);
        assertThat(second.sharedMap("rates").all()).isEqualTo(latest);
        Eventually.holds("both agree", () -> first.sharedMap("rates").all().equals(latest));
      }
    }
  }
}
