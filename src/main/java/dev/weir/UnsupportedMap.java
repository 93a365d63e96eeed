package dev.weir;

import org.jspecify.annotations.Nullable;

/** The shared map of a store that keeps none: always empty, and every write fails. */
final class UnsupportedMap extends MirroredMap {
  private final Store store;

  UnsupportedMap(String name, Store store) {
    super(name);
    this.store = store;
  }

  @Override
  protected long write(String key, @Nullable String text) {
    throw new UnsupportedOperationException(
        "The store %s keeps no shared maps. Implement Store.sharedMap in it."
            .formatted(store.getClass().getName()));
  }
}
