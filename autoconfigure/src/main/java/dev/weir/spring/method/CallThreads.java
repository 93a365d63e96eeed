package dev.weir.spring.method;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * The threads on which deferred calls run. A burst queues rather than make a thread for each call.
 *
 * <p>A method may wait for another limited method's result. In one bounded pool, a burst of those
 * would take every thread and wait for ever, so the calls that they make have a pool of their own.
 * The pools are never shut down, so that no waiter is stranded; idle threads end by themselves.
 */
final class CallThreads {
  /** As many as Tomcat has for requests, since a method may block as a handler does. */
  static final int POOL_SIZE = 200;

  private static final String NAME = "weir-call-";

  private final Executor outer = pool(NAME);
  private final Executor nested = pool(NAME + "nested-");

  /** Where a call that this thread makes is to run. */
  Executor forCaller() {
    return Thread.currentThread().getName().startsWith(NAME) ? nested : outer;
  }

  private static Executor pool(String name) {
    ClassLoader application = Thread.currentThread().getContextClassLoader();
    CustomizableThreadFactory named = new CustomizableThreadFactory(name);
    named.setDaemon(true);
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            POOL_SIZE,
            POOL_SIZE,
            1,
            MINUTES,
            new LinkedBlockingQueue<>(),
            task -> {
              Thread thread = named.newThread(task);
              thread.setContextClassLoader(application);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
