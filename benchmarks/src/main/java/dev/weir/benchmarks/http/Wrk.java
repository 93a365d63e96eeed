package dev.weir.benchmarks.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What wrk counted in one burst of load.
 *
 * @param unsuccessful responses with a status of 400 or more
 */
public record Wrk(long requests, long unsuccessful, double seconds, double medianMicros) {
  private static final String SCRIPT = "benchmarks/src/main/lua/clients.lua";

  static Wrk load(URI uri, Traffic traffic, Duration length)
      throws IOException, InterruptedException {
    return load("GET", uri, List.of(), traffic, length);
  }

  /** An {@code @} in the URI stands for the client's part of its address. */
  public static Wrk load(
      String method, URI uri, List<String> headers, Traffic traffic, Duration length)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("wrk"));
    headers.forEach(header -> command.add("--header=" + header));
    command.addAll(
        List.of(
            "--threads=1",
            "--connections=32",
            "--duration=" + (length.toSeconds() + 5),
            "--timeout=10",
            "--script=" + SCRIPT,
            uri.toString(),
            traffic.network(),
            Integer.toString(traffic.clients()),
            Integer.toString(ThreadLocalRandom.current().nextInt(traffic.clients())),
            method));
    Process wrk = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (BufferedReader output = wrk.inputReader(UTF_8)) {
      lineStarting("started", output);
      // Its own durations are whole seconds, but it reports as usual when interrupted.
      Thread.sleep(length.toMillis());
      new ProcessBuilder("sh", "-c", "kill -INT " + wrk.pid()).start().waitFor();
      String[] counts = lineStarting("counts", output).split(" ", -1);
      if (Long.parseLong(counts[4]) > 0) {
        throw new IllegalStateException("wrk met " + counts[4] + " socket errors at " + uri);
      }
      return new Wrk(
          Long.parseLong(counts[1]),
          Long.parseLong(counts[2]),
          Long.parseLong(counts[3]) / 1e6,
          Long.parseLong(counts[5]));
    } finally {
      wrk.destroy();
    }
  }

  private static String lineStarting(String word, BufferedReader output) throws IOException {
    StringBuilder skipped = new StringBuilder();
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(word)) {
        return line;
      }
      skipped.append(line).append('\n');
    }
    throw new IOException("wrk ended early:\n" + skipped);
  }
}
