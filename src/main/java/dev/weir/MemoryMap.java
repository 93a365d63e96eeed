package dev.weir;

/** A shared map that only this process sees, and that lasts until it stops. */
final class MemoryMap extends MirroredMap {
  private long version;

  MemoryMap(String name) {
    super(name);
  }

  @Override
  protected synchronized Value write(String key, String text) {
    requireRoomFor(key);
    Value value = new Value(text, ++version);
    mirror(key, value);
    return value;
  }

  @Override
  protected synchronized void erase(String key) {
    mirror(key, null);
  }
}
