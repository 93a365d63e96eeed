package dev.weir;

/** The shared map of a store that keeps none: always empty, and every write fails. */
final class UnsupportedMap extends MirroredMap {
  private final Store store;

  UnsupportedMap(String name, Store store) {
    super(name);
    this.store = store;
  }

  @Override
  protected Value write(String key, String text) {
    throw unsupported();
  }

  @Override
  protected void erase(String key) {
    throw unsupported();
  }

  private StoreUnavailableException unsupported() {
    return new StoreUnavailableException(
        "The store %s keeps no shared maps. Implement Store.sharedMap in it."
            .formatted(store.getClass().getName()),
        null);
  }
}
