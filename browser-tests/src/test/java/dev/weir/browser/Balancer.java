package dev.weir.browser;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.util.List;

/** A proxy that adds a prefix to the paths, and hands GET requests to its instances in turn. */
final class Balancer implements AutoCloseable {

  private static final String PREFIX = "/shop";

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private volatile List<Application> instances = List.of();
  private int turn;

  Balancer() throws IOException {
    server.createContext(PREFIX, this::forward);
    server.start();
  }

  void serve(Application... instances) {
    this.instances = List.of(instances);
  }

  String url(String path) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + PREFIX + path;
  }

  /** With no instance, hangs up. */
  private void forward(HttpExchange exchange) throws IOException {
    try (exchange) {
      List<Application> live = instances;
      if (!live.isEmpty()) {
        String path = exchange.getRequestURI().toString().substring(PREFIX.length());
        HttpResponse<byte[]> answer = live.get(turn++ % live.size()).get(path, "-");
        for (String name : List.of("Content-Type", "Content-Security-Policy")) {
          answer.headers().allValues(name).forEach(v -> exchange.getResponseHeaders().add(name, v));
        }
        exchange.sendResponseHeaders(answer.statusCode(), answer.body().length);
        exchange.getResponseBody().write(answer.body());
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
