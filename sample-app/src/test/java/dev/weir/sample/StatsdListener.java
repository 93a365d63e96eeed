package dev.weir.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Keeps the lines that reach a free UDP port. */
final class StatsdListener implements AutoCloseable {

  private final Queue<String> lines = new ConcurrentLinkedQueue<>();
  private final DatagramSocket socket;

  StatsdListener() throws IOException {
    socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
    new Thread(this::listen, "statsd-listener").start();
  }

  int port() {
    return socket.getLocalPort();
  }

  /** The sum of a counter's lines that have these tags. */
  long count(String name, String... tags) {
    return lines.stream()
        .filter(line -> line.startsWith(name + ":") && Stream.of(tags).allMatch(line::contains))
        .mapToLong(line -> Long.parseLong(line.substring(name.length() + 1, line.indexOf("|c"))))
        .sum();
  }

  @Override
  public void close() {
    socket.close();
  }

  private void listen() {
    try {
      while (true) {
        var packet = new DatagramPacket(new byte[65_536], 65_536);
        socket.receive(packet);
        new String(packet.getData(), 0, packet.getLength(), UTF_8).lines().forEach(lines::add);
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }
}
