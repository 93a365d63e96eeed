package dev.weir.spring.actuate;

import dev.weir.Store;
import dev.weir.StoreState;

/** Tells of the store from what this instance has last seen, so it never waits on the network. */
public final class StoreWatch {

  private final Store store;
  private final String description;

  public StoreWatch(Store store, String description) {
    this.store = store;
    this.description = description;
  }

  public StoreStatus status() {
    StoreState state = store.state();
    boolean cluster = !state.members().isEmpty();
    // Beside a server, this instance holds only the keys that it counted during an outage.
    boolean holdsAll = cluster || !state.shared();
    return new StoreStatus(
        state.type(),
        description,
        state.shared(),
        state.degraded(),
        holdsAll && state.keys().isPresent() ? state.keys().getAsLong() : null,
        cluster ? state.members() : null);
  }
}
