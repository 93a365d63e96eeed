package dev.weir.testing;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A TCP relay on loopback in front of a test's Redis, which can be a slow or a broken network.
 *
 * <p>As in TCP, a stream has no holes: once a connection has lost bytes in one direction, it loses
 * all that follow, and only a new connection works again.
 */
public final class Relay implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool(Relay::daemon);
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicBoolean hangUp = new AtomicBoolean();
  private final ServerSocket listener;
  private volatile RedisServer redis;
  private volatile long delayNanos;
  private volatile boolean dropRequests;
  private volatile boolean dropReplies;

  private Relay(RedisServer redis) throws IOException {
    this.redis = redis;
    this.listener = new ServerSocket(0, 1_024, InetAddress.getLoopbackAddress());
    run(this::accept, listener);
  }

  /** Starts a relay that passes everything on. */
  public static Relay to(RedisServer redis) {
    try {
      return new Relay(redis);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The {@code redis://} address that leads through the relay. */
  public String uri() {
    return "redis://127.0.0.1:" + listener.getLocalPort();
  }

  /** How many connections it has accepted. */
  public int connections() {
    return connections.get();
  }

  /** Adds this to each round trip. As over a long wire, pipelined replies wait side by side. */
  public void delay(Duration delay) {
    delayNanos = delay.toNanos();
  }

  /** Redis still runs each command, but the client hears nothing. */
  public void dropReplies() {
    dropReplies = true;
  }

  /** Connections are accepted, but nothing reaches Redis and nothing is answered. */
  public void dropRequests() {
    dropRequests = true;
  }

  /** Closes the connection that the next reply is for, in place of delivering it. */
  public void hangUpOnNextReply() {
    hangUp.set(true);
  }

  /** Sends new connections to another server, as a changed DNS name does. Old ones stay. */
  public void leadTo(RedisServer successor) {
    redis = successor;
  }

  /** Ends the delay and the losses. */
  public void heal() {
    delayNanos = 0;
    dropRequests = false;
    dropReplies = false;
  }

  @Override
  public void close() {
    closeAll(listener);
    threads.shutdownNow();
    sockets.forEach(this::closeAll);
  }

  private void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      connections.incrementAndGet();
      run(() -> serve(client), client);
    }
  }

  private void serve(Socket client) throws IOException, InterruptedException {
    RedisServer target = redis;
    Socket server = new Socket(target.host(), target.port());
    for (Socket socket : Set.of(client, server)) {
      sockets.add(socket);
      socket.setTcpNoDelay(true);
    }
    BlockingQueue<Reply> replies = new LinkedBlockingQueue<>();
    run(() -> forwardRequests(client, server), client, server);
    run(() -> collectReplies(server, replies), server);
    for (Reply reply = replies.take(); reply != Reply.END; reply = replies.take()) {
      while (System.nanoTime() - reply.dueAt < 0 && !client.isClosed()) {
        LockSupport.parkNanos(reply.dueAt - System.nanoTime());
      }
      client.getOutputStream().write(reply.bytes);
    }
  }

  private void forwardRequests(Socket client, Socket server) throws IOException {
    InputStream in = client.getInputStream();
    byte[] buffer = new byte[65_536];
    boolean lost = false;
    for (int length = in.read(buffer); length > 0; length = in.read(buffer)) {
      lost |= dropRequests;
      if (!lost) {
        server.getOutputStream().write(buffer, 0, length);
      }
    }
  }

  private void collectReplies(Socket server, BlockingQueue<Reply> replies) throws IOException {
    try {
      InputStream in = server.getInputStream();
      byte[] buffer = new byte[65_536];
      boolean lost = false;
      for (int length = in.read(buffer);
          length > 0 && !hangUp.getAndSet(false);
          length = in.read(buffer)) {
        lost |= dropReplies;
        if (!lost) {
          replies.add(new Reply(Arrays.copyOf(buffer, length), System.nanoTime() + delayNanos));
        }
      }
    } finally {
      replies.add(Reply.END);
    }
  }

  /** Runs the job on a thread of its own, and closes these when it ends. */
  private void run(Job job, Closeable... ends) {
    threads.execute(
        () -> {
          try {
            job.run();
          } catch (IOException | InterruptedException e) {
            // One side hung up, or the relay was closed.
          } finally {
            closeAll(ends);
          }
        });
  }

  private void closeAll(Closeable... ends) {
    for (Closeable end : ends) {
      try (end) {
        if (end instanceof Socket socket) {
          sockets.remove(socket);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static Thread daemon(Runnable job) {
    Thread thread = new Thread(job, "relay");
    thread.setDaemon(true);
    return thread;
  }

  private interface Job {
    void run() throws IOException, InterruptedException;
  }

  private static final class Reply {
    static final Reply END = new Reply(new byte[0], 0);

    final byte[] bytes;
    final long dueAt;

    Reply(byte[] bytes, long dueAt) {
      this.bytes = bytes;
      this.dueAt = dueAt;
    }
  }
}
