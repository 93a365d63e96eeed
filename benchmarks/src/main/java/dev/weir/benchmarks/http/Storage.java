package dev.weir.benchmarks.http;

/** Where an application's limiter counts. */
enum Storage {
  MEMORY("in memory"),
  REDIS("on Redis");

  private final String words;

  Storage(String words) {
    this.words = words;
  }

  String words() {
    return words;
  }
}
