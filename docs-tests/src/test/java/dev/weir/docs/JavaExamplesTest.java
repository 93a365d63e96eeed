package dev.weir.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class JavaExamplesTest {

  @Test
  void everyExampleCompiles() throws IOException {
    List<Block> examples = Page.ALL.stream().flatMap(page -> page.blocks("java").stream()).toList();

    assertThat(examples).isNotEmpty();
    assertThat(ExampleCompiler.problemsIn(examples))
        .as("what examples take for granted is in src/test/resources/example-*.txt")
        .isEmpty();
  }

  @Test
  void aBrokenExampleIsCaughtAtItsLineUnlessItIsMarkedAsAnotherProducts() throws IOException {
    Page page =
        Page.of(
            "new.md",
            """
            ```java
            rateLimiters.get("api").forget("alice");
            ```
            ```java
            @RateLimited(rate = "10/m")
            void export() {}
            ```
            ```java other-product
            Bucket bucket = Bucket.builder().build();
            ```
            """);

    assertThat(ExampleCompiler.problemsIn(page.blocks("java")))
        .satisfiesExactlyInAnyOrder(
            problem -> assertThat(problem).startsWith("new.md:2:").contains("forget"),
            problem -> assertThat(problem).startsWith("new.md:5:").contains("rate()"));
  }
}
