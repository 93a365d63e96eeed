package dev.weir.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.SharedMap;
import dev.weir.SharedMap.Value;
import dev.weir.Store;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a store's shared maps are. Extend this in a test of your own store. */
public abstract class SharedMapContract {
  // Unique to each test, so that all tests may use the same two stores.
  private final String name = UUID.randomUUID().toString();
  private SharedMap here;
  private SharedMap there;

  /** One instance's store. The contract does not close it. */
  protected abstract Store one();

  /** Another instance's, which shares with the first. */
  protected abstract Store another();

  @BeforeEach
  void openMaps() {
    here = one().sharedMap(name);
    there = another().sharedMap(name);
  }

  @Test
  void aWriteShowsHereAtOnceAndThenElsewhereWithTheSameVersion() {
    assertThat(here.get("a")).isEmpty();
    Value value = here.put("a", "10/s");
    assertThat(value.text()).isEqualTo("10/s");
    assertThat(here.get("a")).contains(value);
    awaitThere(Map.of("a", value));

    here.remove("a");
    assertThat(here.all()).isEmpty();
    awaitThere(Map.of());
  }

  @Test
  void eachLaterWriteToAKeyHasAHigherVersionEvenAfterItsRemoval() {
    long first = here.put("a", "same").version();
    long second = here.put("a", "same").version();
    here.remove("a");
    assertThat(second).isGreaterThan(first);
    assertThat(here.put("a", "same").version()).isGreaterThan(second);
  }

  @Test
  void aWriteReplacesTheOneThatAnotherInstanceMadeJustBefore() {
    for (int i = 0; i < 10; i++) {
      there.put("a", "earlier");
      Value later = here.put("a", "later");
      assertThat(there.put("a", "last").version()).isGreaterThan(later.version());
    }
    here.remove("a");
    awaitThere(Map.of());
  }

  @Test
  void anInstanceThatAsksLaterHasTheEntriesAtOnce() {
    Value value = one().sharedMap(name + "-later").put("a", "1");
    assertThat(another().sharedMap(name + "-later").all()).isEqualTo(Map.of("a", value));
    assertThat(here.all()).isEmpty();
  }

  @Test
  void aNameGivesTheSameMapEachTime() {
    assertThat(one().sharedMap(name)).isSameAs(here);
  }

  @Test
  void concurrentWritersLoseNothingAndAgree() {
    IntConsumer writer =
        n -> {
          SharedMap map = n % 2 == 0 ? here : there;
          for (int i = 0; i < 20; i++) {
            map.put(n + "-" + i, "own");
            map.put("contested", n + "-" + i);
          }
        };
    IntStream.range(0, 4)
        .mapToObj(
            n -> CompletableFuture.runAsync(() -> writer.accept(n), r -> new Thread(r).start()))
        .toList()
        .forEach(CompletableFuture::join);
    Eventually.holds("both agree", () -> here.all().size() == 81 && here.all().equals(there.all()));
  }

  @Test
  void aListenerHearsOfPresentEntriesAndThenOfEachChangeDespiteOneThatThrows() {
    List<String> heard = new CopyOnWriteArrayList<>();
    here.put("a", "1");
    here.onChange(
        (key, value) -> {
          if (value.isEmpty()) {
            throw new IllegalStateException("a faulty listener");
          }
        });
    here.onChange((key, value) -> heard.add(key + "=" + value.map(Value::text).orElse("gone")));
    here.remove("never there");
    here.remove("a");
    assertThat(heard).containsExactly("a=1", "a=gone");

    there.put("b", "2");
    Eventually.holds("the change is heard", () -> heard.size() > 2);
    assertThat(heard).containsExactly("a=1", "a=gone", "b=2");
  }

  @Test
  void anyTextUpToTheLimitsStaysAsItIs() {
    for (String text : List.of("", " ", "v", "{a}:\r\n\0 \"'\\", "12 ü 😀")) {
      here.put(text, text);
      assertThat(here.get(text).map(Value::text)).contains(text);
    }
    here.put("é".repeat(SharedMap.MAX_KEY_BYTES / 2), "é".repeat(SharedMap.MAX_TEXT_BYTES / 2));
    assertThat(here.all()).hasSize(6);
    awaitThere(here.all());
  }

  @Test
  void whatIsTooLongOrMalformedIsRefusedAndChangesNothing() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> here.put("é".repeat(513), "1"))
        .withMessageContainingAll("key", "1024 bytes");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> here.put("a", "x".repeat(4097)))
        .withMessageContainingAll("text", "4096 bytes");
    assertThatIllegalArgumentException().isThrownBy(() -> here.put("\ud83d", "1"));
    assertThatIllegalArgumentException().isThrownBy(() -> one().sharedMap("../Rates"));
    assertThatThrownBy(() -> here.all().put("a", new Value("1", 1)))
        .isInstanceOf(UnsupportedOperationException.class);
    assertThat(here.all()).isEmpty();
  }

  private void awaitThere(Map<String, Value> expected) {
    Eventually.holds("the other instance has " + expected, () -> there.all().equals(expected));
  }
}
