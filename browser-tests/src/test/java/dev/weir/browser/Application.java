package dev.weir.browser;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A running application with the policies in {@code application.yml}. */
record Application(ConfigurableApplicationContext context) implements AutoCloseable {

  static final String WRITABLE = "management.endpoint.weir.access=unrestricted";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @EnableAutoConfiguration
  @RestController
  static class Api {
    @GetMapping({"/api/**", "/search", "/stream"})
    void answer() {}
  }

  static class Unsecured {
    @Bean
    SecurityFilterChain open(HttpSecurity http) {
      return http.csrf(csrf -> csrf.disable()).build();
    }
  }

  static Application start(String... properties) {
    return start(Unsecured.class, properties);
  }

  static Application start(Class<?> security, String... properties) {
    String[] arguments = Stream.of(properties).map(text -> "--" + text).toArray(String[]::new);
    return new Application(SpringApplication.run(new Class<?>[] {Api.class, security}, arguments));
  }

  String url(String path) {
    return "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path;
  }

  String managementUrl(String path) {
    String port = context.getEnvironment().getProperty("local.management.port");
    return "http://127.0.0.1:" + port + path;
  }

  HttpResponse<byte[]> get(String path, String user) {
    var request = HttpRequest.newBuilder(URI.create(url(path))).header("X-User", user).build();
    return HTTP.sendAsync(request, BodyHandlers.ofByteArray()).join();
  }

  List<Integer> statuses(int times, String path, String user) {
    return Stream.generate(() -> get(path, user).statusCode()).limit(times).toList();
  }

  @Override
  public void close() {
    context.close();
  }
}
