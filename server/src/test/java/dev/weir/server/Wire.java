package dev.weir.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;

/** A connection that sends exactly what it is given, which no HTTP client would. */
final class Wire implements AutoCloseable {

  private final Socket socket;
  private final InputStream input;

  Wire(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(20_000);
    input = new BufferedInputStream(socket.getInputStream());
  }

  /** One request, such as {@code POST /incr?K=a}, on a connection of its own. */
  static Reply call(int port, String methodAndTarget, String... headers) {
    return exchange(port, request(methodAndTarget, "", headers));
  }

  static Reply exchange(int port, String text) {
    try (Wire wire = new Wire(port)) {
      return wire.send(text).read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String request(String methodAndTarget, String body, String... headers) {
    StringBuilder text = new StringBuilder(methodAndTarget + " HTTP/1.1\r\nHost: weir.test\r\n");
    for (String header : headers) {
      text.append(header).append("\r\n");
    }
    return text + "Content-Length: " + body.getBytes(UTF_8).length + "\r\n\r\n" + body;
  }

  Wire send(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return this;
  }

  Wire endOutput() throws IOException {
    socket.shutdownOutput();
    return this;
  }

  Reply read() throws IOException {
    Reply head = readHead();
    if (head.headers().containsKey("Transfer-Encoding")) {
      return new Reply(head.status(), head.headers(), readChunks());
    }
    int length = Integer.parseInt(head.headers().getOrDefault("Content-Length", "0"));
    return new Reply(head.status(), head.headers(), new String(input.readNBytes(length), UTF_8));
  }

  private String readChunks() throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    int length;
    do {
      length = Integer.parseInt(line(), 16);
      body.writeBytes(input.readNBytes(length));
      line();
    } while (length > 0);
    return body.toString(UTF_8);
  }

  String readToEnd() throws IOException {
    return new String(input.readAllBytes(), UTF_8);
  }

  Reply readHead() throws IOException {
    int status = Integer.parseInt(line().split(" ", -1)[1]);
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(); !line.isEmpty(); line = line()) {
      String[] field = line.split(": ", 2);
      headers.merge(field[0], field[1], (first, second) -> first + ", " + second);
    }
    return new Reply(status, headers, "");
  }

  boolean hasInput() {
    try {
      return input.available() > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean isAtEnd() throws IOException {
    return input.read() < 0;
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = input.read(); next != '\n'; next = input.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
