package dev.weir.benchmarks.peers;

import dev.weir.peers.Consistency;
import dev.weir.peers.PeersStore;
import dev.weir.testing.Eventually;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.ToLongFunction;

/** A cluster in this JVM, whose nodes talk over loopback TCP as they would over a network. */
final class Fleet implements AutoCloseable {
  private final List<PeersStore> nodes = new ArrayList<>();
  private final String secret = UUID.randomUUID().toString();
  private final Consistency consistency;

  Fleet(Consistency consistency) {
    this.consistency = consistency;
  }

  void growTo(int size) {
    while (nodes.size() < size) {
      nodes.add(
          PeersStore.builder()
              .bind("127.0.0.1:0")
              .seeds(nodes.stream().map(PeersStore::self).toList())
              .secret(secret)
              .consistency(consistency)
              .build());
    }
    Eventually.holds(
        "every node sees all",
        () -> nodes.stream().allMatch(node -> node.members().size() == size));
  }

  List<PeersStore> nodes() {
    return nodes;
  }

  long total(ToLongFunction<PeersStore> figure) {
    return nodes.stream().mapToLong(figure).sum();
  }

  @Override
  public void close() {
    nodes.forEach(PeersStore::close);
  }
}
