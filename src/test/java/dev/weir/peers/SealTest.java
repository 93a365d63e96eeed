package dev.weir.peers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SealTest {
  private static final byte[] PLAIN = "alice used 5".getBytes(ISO_8859_1);
  private static final Seal SEAL = new Seal("secret", "shop");

  @Test
  void aFrameOpensOnceAndOnlyWithTheSameSecretAndCluster() throws Exception {
    byte[] frame = SEAL.new Sealer().seal(PLAIN);
    assertThat(new String(frame, ISO_8859_1)).doesNotContain("alice");
    assertThat(new Seal("other", "shop").open(frame)).isNull();
    assertThat(new Seal("secret", "other").open(frame)).isNull();
    Seal peer = new Seal("secret", "shop");
    assertThat(peer.open(frame)).isEqualTo(PLAIN);
    assertThat(peer.open(frame)).isEmpty();
  }

  @Test
  void aFrameWithAnyByteChangedDoesNotOpen() throws Exception {
    byte[] frame = SEAL.new Sealer().seal(PLAIN);
    for (int i = 0; i < frame.length; i++) {
      byte[] changed = frame.clone();
      changed[i] ^= 1;
      assertThat(SEAL.open(changed)).isNull();
    }
    assertThat(SEAL.open(frame)).isEqualTo(PLAIN);
  }
}
