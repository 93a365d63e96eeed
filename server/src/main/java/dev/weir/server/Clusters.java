package dev.weir.server;

import dev.weir.server.api.Cluster;
import java.util.List;

/** What the sidecar says of its cluster, by its store. */
final class Clusters {

  private Clusters() {}

  record Alone(Listener listener) implements Cluster {

    @Override
    public String self() {
      return listener.place();
    }

    @Override
    public List<String> members() {
      return List.of(self());
    }

    @Override
    public boolean isReady() {
      return true;
    }
  }
}
