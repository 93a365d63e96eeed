package dev.weir.benchmarks.sidecar;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Calls /incr as wrk does, over TCP or a Unix socket, which wrk lacks. */
final class SocketLoad {

  private static final ByteBuffer PASSED = US_ASCII.encode("{\"Block\":false}");

  private final ByteBuffer answer = ByteBuffer.allocateDirect(1024);
  private final List<ByteBuffer> requests =
      IntStream.range(0, 10_000)
          .mapToObj("POST /incr?K=%d&T=1000000&W=60 HTTP/1.1\r\nHost: weir\r\n\r\n"::formatted)
          .map(text -> ByteBuffer.allocateDirect(text.length()).put(text.getBytes(US_ASCII)))
          .toList();
  private int next;

  double thousandsPerSecond(SocketAddress server, int connections, Duration length)
      throws IOException {
    try (Selector selector = Selector.open()) {
      try {
        for (int i = 0; i < connections; i++) {
          SocketChannel socket = SocketChannel.open(server);
          socket.configureBlocking(false).register(selector, SelectionKey.OP_READ);
          send(socket);
        }
        return drive(selector, length);
      } finally {
        for (SelectionKey key : selector.keys()) {
          key.channel().close();
        }
      }
    }
  }

  private double drive(Selector selector, Duration length) throws IOException {
    long answers = 0;
    long startedAt = System.nanoTime();
    while (System.nanoTime() - startedAt < length.toNanos()) {
      selector.select(length.toMillis());
      for (SelectionKey key : selector.selectedKeys()) {
        receive((SocketChannel) key.channel());
        send((SocketChannel) key.channel());
        answers++;
      }
      selector.selectedKeys().clear();
    }
    return (double) answers * 1e6 / (double) (System.nanoTime() - startedAt);
  }

  private void send(SocketChannel socket) throws IOException {
    socket.write(requests.get(next++ % requests.size()).rewind());
  }

  /** An answer is one small write, so it arrives whole. */
  private void receive(SocketChannel socket) throws IOException {
    int body = socket.read(answer.clear()) - PASSED.limit();
    if (body < 0 || !answer.slice(body, PASSED.limit()).equals(PASSED)) {
      throw new IllegalStateException("The sidecar answered " + US_ASCII.decode(answer.flip()));
    }
  }
}
