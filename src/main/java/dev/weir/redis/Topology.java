package dev.weir.redis;

import dev.weir.failover.Breaker;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes each request to the server that holds its key. */
interface Topology {
  /** Never blocks. The request's outcome fails at once if it has no chance. */
  void submit(Request request);

  /** The lane to the server that holds this key, if one is known. */
  @Nullable Lane laneFor(String key);

  /** The lanes to the servers that hold keys. */
  Set<Lane> serving();

  /** The breakers of all that decisions now depend on. */
  List<Breaker> breakers();

  /** Completes once the first search for servers is over, whatever it found. */
  default CompletableFuture<?> searched() {
    return CompletableFuture.completedFuture(null);
  }

  /** Fails what is queued. What is in flight fails as the connector closes. */
  void close();
}
