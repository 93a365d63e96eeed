package dev.weir.peers;

import java.util.concurrent.ThreadFactory;

/** The store's threads, none of which keeps a process alive. */
final class Threads {
  private Threads() {}

  static ThreadFactory named(String job) {
    return task -> {
      Thread thread = new Thread(task, "weir-peers-" + job);
      thread.setDaemon(true);
      return thread;
    };
  }
}
