package dev.weir.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PropertyReferenceTest {

  @Test
  void everyPropertyHasOneRowWithItsDefaultAndNoTableNamesAnother() throws IOException {
    assertThat(new PropertyReference().driftIn(Page.ALL)).isEmpty();
  }

  @Test
  void everyKindOfDriftIsCaught() throws IOException {
    Page page =
        Page.of(
            "new.md",
            """
            | `weir.policies.NAME.*` | Default |
            |---|---|
            | `cost` | 2 |
            | `key` | `host` |
            | `block-for` | 1s |
            | `shadow` | `false` |
            | `shadow` | `false` |
            | `burst` | |

            | Theirs | Ours |
            |---|---|
            | `ttl` | `weir.redis.ttl: 5s` |
            """);

    assertThat(new PropertyReference().driftIn(List.of(page)))
        .contains(
            "new.md: weir.policies.*.cost does not default to 2",
            "new.md: weir.policies.*.key does not default to host",
            "new.md: weir.policies.*.block-for does not default to 1s",
            "weir.policies.*.shadow has 2 rows",
            "new.md: weir.policies.*.burst does not exist",
            "new.md: weir.redis.ttl does not exist",
            "weir.policies.*.tiers.*.keys has 0 rows",
            "weir.server.port has 0 rows");
  }
}
