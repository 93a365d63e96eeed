package dev.weir.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.testing.Eventually;
import dev.weir.testing.RedisProcess;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real Prometheus, from the path, that scrapes four times a second. */
final class Prometheus implements AutoCloseable {

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String address = "127.0.0.1:" + RedisProcess.freePort();
  private final Path log;
  private final Process process;

  Prometheus(Path directory, Path rules, Map<String, List<Integer>> portsByJob) throws IOException {
    var config =
        new StringBuilder(
            """
            global: { scrape_interval: 250ms }
            rule_files: ['%s']
            scrape_configs:
            """
                .formatted(rules.toAbsolutePath()));
    portsByJob.forEach(
        (job, ports) ->
            config.append(
                "- { job_name: %s, metrics_path: /actuator/prometheus, static_configs: [targets: %s] }\n"
                    .formatted(
                        job, ports.stream().map(port -> "'127.0.0.1:" + port + "'").toList())));
    log = directory.resolve("log");
    process =
        new ProcessBuilder(
                "prometheus",
                "--config.file=" + Files.writeString(directory.resolve("prometheus.yml"), config),
                "--storage.tsdb.path=" + directory.resolve("data"),
                "--web.listen-address=" + address)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  void awaitReady() {
    Eventually.holds(
        "Prometheus is ready; its log is " + log,
        () ->
            http.sendAsync(request("/-/ready"), BodyHandlers.discarding())
                .handle((response, failure) -> failure == null && response.statusCode() == 200)
                .join());
  }

  /** The numbers that the expression gives now. */
  List<Double> query(String expression) {
    return data("query?query=" + URLEncoder.encode(expression, UTF_8))
        .path("result")
        .valueStream()
        .map(series -> series.path("value").path(1).asString())
        .filter(value -> !value.equals("NaN") && !value.endsWith("Inf"))
        .map(Double::valueOf)
        .toList();
  }

  List<String> labelValues(String selector, String label) {
    return data("label/" + label + "/values?match%5B%5D=" + URLEncoder.encode(selector, UTF_8))
        .valueStream()
        .map(JsonNode::asString)
        .toList();
  }

  List<JsonNode> rules() {
    return data("rules")
        .path("groups")
        .valueStream()
        .flatMap(group -> group.path("rules").valueStream())
        .toList();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private JsonNode data(String call) {
    var response = http.sendAsync(request("/api/v1/" + call), BodyHandlers.ofString()).join();
    if (response.statusCode() != 200) {
      throw new AssertionError(call + " failed: " + response.body());
    }
    return JsonMapper.shared().readTree(response.body()).path("data");
  }

  private HttpRequest request(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + address + path)).build();
  }
}
