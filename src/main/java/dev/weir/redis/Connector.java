package dev.weir.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** Weir's own Lettuce client: its threads, and options that suit a caller on a request's path. */
final class Connector {
  private final Duration timeout;
  private final Duration connectTimeout;
  private final EventLoopGroupProvider ioThread;
  private final ClientResources resources;
  private final RedisClient client;

  Connector(Servers servers, Duration timeout, Duration connectTimeout) {
    this.timeout = timeout;
    this.connectTimeout = connectTimeout;
    this.ioThread = new DefaultEventLoopGroupProvider(1, Connector::threads);
    ClientResources.Builder network = ClientResources.builder();
    servers.network().accept(network);
    this.resources =
        network
            .eventLoopGroupProvider(ioThread)
            .threadFactoryProvider(Connector::threads)
            .computationThreadPoolSize(2)
            .build();
    this.client = RedisClient.create(resources);
    client.setOptions(
        ClientOptions.builder()
            // Lettuce replays unanswered commands when it reconnects, which would charge twice.
            .autoReconnect(false)
            .timeoutOptions(TimeoutOptions.enabled(timeout))
            .socketOptions(
                SocketOptions.builder().connectTimeout(connectTimeout).keepAlive(true).build())
            .sslOptions(servers.ssl())
            .build());
  }

  Duration timeout() {
    return timeout;
  }

  /** Never blocks and never throws: even the name's look-up happens on another thread. */
  CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connect(RedisURI uri) {
    // The URI's timeout is the handshake's.
    uri.setTimeout(connectTimeout);
    return CompletableFuture.completedFuture(uri)
        .thenComposeAsync(
            server -> client.connectAsync(ByteArrayCodec.INSTANCE, server),
            resources.eventExecutorGroup());
  }

  /** Runs a short task later, unless the connector has closed by then. */
  void schedule(Runnable task, long delay, TimeUnit unit) {
    try {
      var unused = resources.eventExecutorGroup().schedule(task, delay, unit);
    } catch (RejectedExecutionException closed) {
      // Closing has answered every caller, so nothing is left to do.
    }
  }

  /** Runs to its end on an interrupted thread too, as at many a shutdown. */
  void close() {
    client.shutdownAsync(0, 2, SECONDS).completeOnTimeout(null, 2, SECONDS).join();
    resources.shutdown(0, 2, SECONDS).awaitUninterruptibly(2, SECONDS);
    ioThread.shutdown(0, 2, SECONDS).awaitUninterruptibly(2, SECONDS);
  }

  private static DefaultThreadFactory threads(String pool) {
    return new DefaultThreadFactory("weir-" + pool, true);
  }
}
