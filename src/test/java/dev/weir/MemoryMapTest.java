package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.testing.SharedMapContract;
import org.junit.jupiter.api.Test;

class MemoryMapTest extends SharedMapContract {
  private final Store store = new MemoryStore();

  @Override
  protected Store one() {
    return store;
  }

  @Override
  protected Store another() {
    return store;
  }

  @Test
  void aFullMapRefusesOnlyNewKeys() {
    SharedMap map = store.sharedMap("rates");
    for (int i = 0; i < SharedMap.MAX_ENTRIES; i++) {
      map.put("key" + i, "1");
    }
    assertThatIllegalStateException()
        .isThrownBy(() -> map.put("one more", "1"))
        .withMessageContaining("is full");
    assertThat(map.put("key0", "2").text()).isEqualTo("2");
  }

  @Test
  void aStoreThatKeepsNoMapsReadsEmptyAndSaysWhyAWriteFails() {
    Store own = policy -> new MemoryStore().counts(policy);
    SharedMap map = own.sharedMap("rates");
    assertThatThrownBy(() -> map.put("a", "1"))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("Implement Store.sharedMap");
    assertThat(map.all()).isEmpty();
  }
}
