package dev.weir;

import static java.lang.System.Logger.Level.WARNING;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * For stores: the part of a {@link SharedMap} that is the same everywhere. It holds this instance's
 * copy, tells the listeners and checks sizes. A store adds the writing, and calls {@link #mirror}
 * for each change that it makes or learns of.
 */
public abstract class MirroredMap implements SharedMap {
  private static final System.Logger LOG = System.getLogger(SharedMap.class.getName());
  private static final Pattern NAME = Pattern.compile("[a-z0-9-]{1,64}");

  private final Map<String, Value> entries = new ConcurrentHashMap<>();
  private final Map<String, Value> view = Collections.unmodifiableMap(entries);
  private final List<Listener> listeners = new ArrayList<>();
  private final String name;

  /** An empty map. Refuses a name that {@link Store#sharedMap} does not allow. */
  protected MirroredMap(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "A shared map's name is 1 to 64 lower-case letters, digits and hyphens, such as rates.");
    }
    this.name = name;
  }

  /** Stores the text, whose size has been checked, and mirrors it. */
  protected abstract Value write(String key, String text);

  /** Stores the key's removal, and mirrors it. */
  protected abstract void erase(String key);

  @Override
  public final Map<String, Value> all() {
    return view;
  }

  @Override
  public final Value put(String key, String text) {
    check("key", key, MAX_KEY_BYTES);
    check("text", text, MAX_TEXT_BYTES);
    return write(key, text);
  }

  @Override
  public final void remove(String key) {
    if (fits(key, MAX_KEY_BYTES)) {
      erase(key);
    }
  }

  @Override
  public final void onChange(Listener listener) {
    synchronized (listeners) {
      entries.forEach((key, value) -> tell(listener, key, value));
      listeners.add(listener);
    }
  }

  /**
   * Sets this instance's copy of an entry, or drops it, and tells the listeners if that is news.
   */
  protected final void mirror(String key, @Nullable Value value) {
    synchronized (listeners) {
      Value before = value == null ? entries.remove(key) : entries.put(key, value);
      if (!Objects.equals(before, value)) {
        listeners.forEach(listener -> tell(listener, key, value));
      }
    }
  }

  /** Refuses a new key if this instance's copy is full. */
  protected final void requireRoomFor(String key) {
    if (entries.size() >= MAX_ENTRIES && !entries.containsKey(key)) {
      throw full();
    }
  }

  /** What {@link #put} throws when the map is full. */
  protected final IllegalStateException full() {
    return new IllegalStateException(
        "The shared map \"%s\" is full, with %d entries. Remove some first."
            .formatted(name, MAX_ENTRIES));
  }

  private void tell(Listener listener, String key, @Nullable Value value) {
    try {
      listener.changed(key, Optional.ofNullable(value));
    } catch (RuntimeException e) {
      LOG.log(WARNING, "A listener to the shared map \"" + name + "\" failed.", e);
    }
  }

  private static void check(String what, String text, int maxBytes) {
    if (!fits(text, maxBytes)) {
      throw new IllegalArgumentException(
          "The %s is not Unicode text of at most %d bytes in UTF-8.".formatted(what, maxBytes));
    }
  }

  /** Half a surrogate pair has no UTF-8, so other instances would read different text. */
  private static boolean fits(String text, int maxBytes) {
    return text.length() <= maxBytes
        && text.getBytes(UTF_8).length <= maxBytes
        && UTF_8.newEncoder().canEncode(text);
  }
}
