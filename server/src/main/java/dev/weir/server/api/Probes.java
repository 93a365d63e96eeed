package dev.weir.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.server.http.Problem;
import dev.weir.server.http.Response;
import dev.weir.server.http.Router;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Health and metrics, at the paths that Actuator has. A store that is away takes nothing down: the
 * sidecar still answers, by {@code on-failure}.
 *
 * @param prometheus null if that export is turned off
 */
public record Probes(
    Cluster cluster, @Nullable PrometheusMeterRegistry prometheus, Executor offLoop) {

  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  public void addTo(Router router) {
    router
        .get("/actuator/health", request -> health(cluster.isReady()))
        .get("/actuator/health/readiness", request -> health(cluster.isReady()))
        .get("/actuator/health/liveness", request -> health(true))
        .get(
            "/actuator/prometheus",
            request -> CompletableFuture.supplyAsync(this::scrape, offLoop));
  }

  private static CompletableFuture<Response> health(boolean up) {
    return completedFuture(
        new Response().status(up ? 200 : 503).json(Map.of("status", up ? "UP" : "OUT_OF_SERVICE")));
  }

  private Response scrape() {
    if (prometheus == null) {
      throw new Problem(404, "management.prometheus.metrics.export.enabled is false.");
    }
    return new Response().body(PROMETHEUS_TEXT, prometheus.scrape().getBytes(UTF_8));
  }
}
