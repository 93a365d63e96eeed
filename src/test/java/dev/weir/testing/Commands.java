package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

/** Runs the programs that the Redis fixtures need. */
final class Commands {
  private Commands() {}

  static String[] line(String[] rest, String... start) {
    return Stream.concat(Stream.of(start), Stream.of(rest)).toArray(String[]::new);
  }

  /** Runs the command to its end and returns what it printed. */
  static String run(String... command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      process.onExit().join();
      return output.strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
