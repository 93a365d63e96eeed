package dev.weir.redis;

import java.util.concurrent.CompletableFuture;

/** Takes each request to the server that holds its key. */
interface Topology {
  /** Never blocks. The request's outcome fails at once if it has no chance. */
  void submit(Request request);

  /** Completes once the first search for servers is over, whatever it found. */
  default CompletableFuture<?> searched() {
    return CompletableFuture.completedFuture(null);
  }

  /** Fails what is queued. What is in flight fails as the connector closes. */
  void close();
}
