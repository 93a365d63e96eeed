package dev.weir.redis;

import java.util.concurrent.CompletableFuture;

/** Takes each operation to the server that holds its key. */
interface Topology {
  /** Never blocks. The operation's outcome fails at once if it has no chance. */
  void submit(Operation operation);

  /** Completes once the first search for servers is over, whatever it found. */
  default CompletableFuture<?> searched() {
    return CompletableFuture.completedFuture(null);
  }

  /** Fails what is queued. What is in flight fails as the connector closes. */
  void close();
}
