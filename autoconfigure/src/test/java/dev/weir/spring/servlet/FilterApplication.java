package dev.weir.spring.servlet;

import dev.weir.spring.KeyResolver;
import dev.weir.spring.TierResolver;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.ModelAndView;

/** Answers every path, so that only a policy stands between a request and a 200. */
@EnableAutoConfiguration
@RestController
class FilterApplication {

  static final TestServer SERVER = new TestServer("filter", FilterApplication.class);

  @Bean
  KeyResolver region() {
    return request -> request.getHeader("Region");
  }

  @Bean
  TierResolver plansInDatabase() {
    return (policy, token) -> Map.of("db-silver", "silver", "db-free", "free").get(token);
  }

  @RequestMapping("/**")
  String anything() {
    return "ok";
  }

  @GetMapping("/deferred")
  CompletableFuture<String> deferred() {
    return CompletableFuture.supplyAsync(() -> "ok");
  }

  @GetMapping("/deferred-result")
  DeferredResult<String> deferredResult() {
    var result = new DeferredResult<String>();
    var unused = deferred().thenAccept(result::setResult);
    return result;
  }

  @GetMapping({"/forward", "/unlimited-forward"})
  ModelAndView forward() {
    return new ModelAndView("forward:/target");
  }

  @GetMapping({"/broken", "/status/broken"})
  String broken() {
    throw new IllegalStateException("on purpose");
  }

  @CrossOrigin("https://app.example")
  @GetMapping("/cors")
  String cors() {
    return "ok";
  }

  @GetMapping("/status/{code}")
  ResponseEntity<String> status(@PathVariable int code) {
    return ResponseEntity.status(code).build();
  }

  @GetMapping("/status/later/{code}")
  CompletableFuture<ResponseEntity<String>> statusLater(@PathVariable int code) {
    return CompletableFuture.supplyAsync(() -> status(code));
  }
}
