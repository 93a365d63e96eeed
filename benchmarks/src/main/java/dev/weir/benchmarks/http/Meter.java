package dev.weir.benchmarks.http;

import com.sun.management.OperatingSystemMXBean;
import dev.weir.testing.RedisServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.HttpURLConnection;
import java.time.Duration;

/** Loads an application, checks its answers, and reads the CPU that this JVM and Redis spent. */
final class Meter {
  private static final OperatingSystemMXBean PROCESS =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private final RedisServer redis;

  /** One application under one kind of traffic, and the status that every answer should have. */
  record Trial(Application application, Traffic traffic, int status) {}

  /** The sum of some bursts. */
  record Usage(long requests, double seconds, double cpuSeconds) {
    Usage plus(Usage other) {
      return new Usage(
          requests + other.requests, seconds + other.seconds, cpuSeconds + other.cpuSeconds);
    }

    double cpuMicrosEach() {
      return cpuSeconds * 1e6 / (double) requests;
    }

    double thousandsPerSecond() {
      return (double) requests / seconds / 1e3;
    }
  }

  Meter(RedisServer redis) {
    this.redis = redis;
  }

  Usage burst(Trial trial, Duration length) throws IOException, InterruptedException {
    double redisBefore = redisCpuSeconds();
    long before = PROCESS.getProcessCpuTime();
    Wrk load = Wrk.load(trial.application().uri(), trial.traffic(), length);
    double own = (PROCESS.getProcessCpuTime() - before) / 1e9;
    Usage usage = new Usage(load.requests(), load.seconds(), own + redisCpuSeconds() - redisBefore);
    check(trial, load);
    return usage;
  }

  /** Spends the flooding clients' permits, which also shows that the limiter is in the way. */
  void exhaust(Application application) throws IOException, InterruptedException {
    long admitted = 0;
    Wrk load;
    do {
      load = Wrk.load(application.uri(), Traffic.FLOOD, Duration.ofMillis(500));
      admitted += load.requests() - load.unsuccessful();
      if (admitted > (Application.LIMIT + 1L) * Traffic.FLOOD.clients()) {
        throw new IllegalStateException(application.name() + " admitted " + admitted);
      }
    } while (load.requests() == 0 || load.unsuccessful() < load.requests());
  }

  /** wrk tells only successes from failures, so one more request finds the exact status. */
  private static void check(Trial trial, Wrk load) throws IOException {
    boolean refusing = trial.status() != HttpURLConnection.HTTP_OK;
    long wrong = refusing ? load.requests() - load.unsuccessful() : load.unsuccessful();
    // In a flood, each client earns a permit now and then.
    long refilled = refusing ? 3L * trial.traffic().clients() : 0;
    int status = statusOf(trial);
    if (refusing && status == HttpURLConnection.HTTP_OK) {
      status = statusOf(trial);
    }
    if (wrong > refilled || status != trial.status()) {
      throw new IllegalStateException(
          "%s should answer %d, but answers %d, and wrk counted %s."
              .formatted(trial.application().name(), trial.status(), status, load));
    }
  }

  private static int statusOf(Trial trial) throws IOException {
    var connection = (HttpURLConnection) trial.application().uri().toURL().openConnection();
    try {
      connection.setRequestProperty("Accept", "*/*");
      connection.setRequestProperty("X-Forwarded-For", trial.traffic().firstClient());
      return connection.getResponseCode();
    } finally {
      connection.disconnect();
    }
  }

  private double redisCpuSeconds() {
    return redis
        .cli("INFO", "cpu")
        .lines()
        .filter(line -> line.startsWith("used_cpu_sys:") || line.startsWith("used_cpu_user:"))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(':') + 1)))
        .sum();
  }
}
