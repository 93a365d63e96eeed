package dev.weir.spring.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.spring.RateLimitExceededException;
import dev.weir.spring.RateLimited;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

class FinishedRequestTest {
  @Test
  void workThatOutlivesItsRequestIsLimitedLikeAnyCallOutsideOne() {
    try (TestServer server = new TestServer("views", Application.class).start()) {
      server.send("GET /order");
      Mailer mailer = server.bean(Mailer.class);

      // As a TaskDecorator does that hands the request on to an @Async method.
      RequestContextHolder.setRequestAttributes(server.bean(Application.class).request.join());
      try {
        assertThat(mailer.send()).isEqualTo("sent");
        assertThatThrownBy(mailer::send).isInstanceOf(RateLimitExceededException.class);
      } finally {
        RequestContextHolder.resetRequestAttributes();
      }
    }
  }

  @EnableAutoConfiguration
  @RestController
  @Import(Mailer.class)
  static class Application {
    final CompletableFuture<RequestAttributes> request = new CompletableFuture<>();

    @GetMapping("/order")
    void order() {
      request.complete(RequestContextHolder.currentRequestAttributes());
    }
  }

  static class Mailer {
    @RateLimited(limits = "1/h", key = "global")
    String send() {
      return "sent";
    }
  }
}
