package dev.weir.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SocketFileTest {

  @TempDir Path directory;

  @Test
  void aDeadServersSocketIsReplacedAndALiveOnesIsKept() throws IOException {
    Path socket = directory.resolve("s");
    try (var dead = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      dead.bind(UnixDomainSocketAddress.of(socket));
    }
    try (HttpServer live = new HttpServer(new Router())) {
      live.listen(socket);
      try (HttpServer second = new HttpServer(new Router())) {
        assertThatIOException()
            .isThrownBy(() -> second.listen(socket))
            .withMessageContaining("listening");
      }
      try (SocketChannel client = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
        assertThat(client.isConnected()).isTrue();
      }
    }
    assertThat(socket).doesNotExist();
  }

  @Test
  void anOrdinaryFileIsKept() throws IOException {
    Path file = Files.writeString(directory.resolve("notes"), "mine");
    try (HttpServer server = new HttpServer(new Router())) {
      assertThatIOException()
          .isThrownBy(() -> server.listen(file))
          .withMessageContaining("no socket");
    }
    assertThat(file).hasContent("mine");
  }

  @Test
  void aPathTooLongForASocketTouchesNoOtherFile() throws IOException {
    Path longest = directory.resolve("s".repeat(106 - directory.toString().length()));
    Files.writeString(longest, "mine");
    try (HttpServer server = new HttpServer(new Router())) {
      assertThatIOException().isThrownBy(() -> server.listen(Path.of(longest + "-more")));
    }
    assertThat(longest).hasContent("mine");
  }
}
