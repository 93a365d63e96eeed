package dev.weir.benchmarks.http;

import com.giffing.bucket4j.spring.boot.starter.context.RateLimitException;
import com.giffing.bucket4j.spring.boot.starter.context.RateLimiting;
import dev.weir.spring.RateLimited;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The application's one handler, bare and under each annotation. */
final class Controllers {
  static final String PATH = "/api/hello";

  private Controllers() {}

  @RestController
  static class Plain {
    @GetMapping(PATH)
    public String hello() {
      return "hello";
    }
  }

  @RestController
  static class WeirAnnotated {
    @GetMapping(PATH)
    @RateLimited("api")
    public String hello() {
      return "hello";
    }
  }

  @RestController
  static class Bucket4jAnnotated {
    @GetMapping(PATH)
    @RateLimiting(name = "api", cacheKey = "#client")
    public String hello(@RequestHeader("X-Forwarded-For") String client) {
      return "hello";
    }

    // The starter's context module is a release candidate, whose exception lacks the constructor
    // that a refusal calls. Nothing else differs, and the peer's refusals are not measured.
    @ExceptionHandler({RateLimitException.class, NoSuchMethodError.class})
    @ResponseStatus(HttpStatus.TOO_MANY_REQUESTS)
    public void refused() {}
  }
}
