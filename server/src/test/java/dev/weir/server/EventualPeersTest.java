package dev.weir.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Eventually;
import dev.weir.testing.RedisProcess;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EventualPeersTest {

  private static final String INCR = "POST /incr?K=a&T=2&W=31622400&C=";

  private final List<String> peers =
      Stream.generate(() -> "127.0.0.1:" + RedisProcess.freePort()).distinct().limit(2).toList();

  @Test
  void whatOneNodeAdmitsSoonCountsOnTheOtherAndOutlivesIt() {
    try (Sidecar second = start(1)) {
      try (Sidecar first = start(0)) {
        Eventually.holds("they meet", () -> isReadyWithTwo(first) && isReadyWithTwo(second));
        assertThat(first.call("POST /v1/acquire?policy=api&key=k&cost=3").status()).isEqualTo(200);
        assertThat(first.call(INCR + 2).body()).isEqualTo("{\"Block\":false}");
        Eventually.holds("the policy's use arrives", () -> second.remaining("api", "k") == 2);
        Eventually.holds(
            "the window's use arrives", () -> second.call(INCR + 0).body().contains("true"));
        assertThat(second.call("POST /v1/acquire?policy=api&key=k").status()).isEqualTo(200);
        Eventually.holds("use travels both ways", () -> first.remaining("api", "k") == 1);
      }
      assertThat(second.call("POST /v1/acquire?policy=api&key=k&cost=2").status()).isEqualTo(429);
      assertThat(second.call(INCR + 1).body()).isEqualTo("{\"Block\":true}");
    }
  }

  private Sidecar start(int node) {
    return Sidecar.start(
        "--weir.policies.api.limits=5/d",
        "--weir.store=peers",
        "--weir.peers.consistency=eventual",
        "--weir.peers.bind=" + peers.get(node),
        "--weir.peers.seeds=" + String.join(",", peers),
        "--weir.peers.secret=a secret that the two share");
  }

  private static boolean isReadyWithTwo(Sidecar node) {
    var info = node.call("GET /clusterinfo").json();
    return info.get("Ready").asBoolean() && info.get("Members").size() == 2;
  }
}
