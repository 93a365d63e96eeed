package dev.weir.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** Redis in a Testcontainers container. */
final class RedisContainer implements RedisServer {
  private static final int PORT = 6379;

  private final GenericContainer<?> container = new GenericContainer<>("redis:7.4-alpine");

  RedisContainer(String... arguments) {
    container
        .withCommand(Commands.line(arguments, "redis-server", "--save", ""))
        .withExposedPorts(PORT)
        .waitingFor(Wait.forLogMessage(".*Ready to accept connections.*", 1))
        .start();
  }

  static boolean isPossible() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  @Override
  public String host() {
    return container.getHost();
  }

  @Override
  public int port() {
    return container.getMappedPort(PORT);
  }

  @Override
  public String cli(String... arguments) {
    try {
      return container.execInContainer(Commands.line(arguments, "redis-cli")).getStdout().strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    container.stop();
  }
}
