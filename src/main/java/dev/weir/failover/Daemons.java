package dev.weir.failover;

import java.util.concurrent.ThreadFactory;

/** Threads for the stores, none of which keeps a process alive. No API. */
public final class Daemons {

  private Daemons() {}

  /** Makes threads called {@code weir-JOB}. */
  public static ThreadFactory named(String job) {
    return task -> {
      Thread thread = new Thread(task, "weir-" + job);
      thread.setDaemon(true);
      return thread;
    };
  }
}
