package dev.weir.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.SharedMap;
import dev.weir.Store;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class LongListingTest {

  private static final List<String> KEYS =
      IntStream.range(10_000, 15_000).mapToObj(i -> "é" + i).toList();

  private static Sidecar sidecar;

  @BeforeAll
  static void start() {
    sidecar = Sidecar.start();
    assertThat(sidecar.call("GET /rateall").body()).isEqualTo("{}");
    SharedMap rates = sidecar.context().getBean(Store.class).sharedMap("rates");
    KEYS.forEach(key -> rates.put(key, "1 60 5 0"));
  }

  @AfterAll
  static void stop() {
    sidecar.close();
  }

  @Test
  void itComesInChunksAndLaterRequestsWaitTheirTurn() throws IOException {
    try (Wire wire = new Wire(sidecar.port())) {
      wire.send(
          Wire.request("GET /rateall", "")
              + Wire.request("HEAD /rateall", "")
              + Wire.request("GET /rateall", "", "Connection: close"));
      Reply first = wire.read();
      assertThat(first.headers()).containsEntry("Transfer-Encoding", "chunked");
      assertThat(List.copyOf(first.json().propertyNames())).isEqualTo(KEYS);
      assertThat(wire.readHead().status()).isEqualTo(200);
      assertThat(wire.read().body()).isEqualTo(first.body());
      assertThat(wire.isAtEnd()).isTrue();
    }
  }

  @Test
  void anHttp10ClientThatHasEndedItsSideGetsItWithoutChunks() throws IOException {
    try (Wire wire = new Wire(sidecar.port())) {
      wire.send("GET /rateall HTTP/1.0\r\nConnection: keep-alive\r\n\r\n").endOutput();
      assertThat(wire.readHead().headers()).containsEntry("Connection", "close");
      assertThat(wire.readToEnd()).isEqualTo(sidecar.call("GET /rateall").body());
    }
  }
}
