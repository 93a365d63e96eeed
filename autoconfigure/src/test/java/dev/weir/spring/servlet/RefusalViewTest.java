package dev.weir.spring.servlet;

import static dev.weir.spring.servlet.TestServer.header;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.spring.RateLimitExceededException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.View;
import org.springframework.web.servlet.view.AbstractView;

/** An application of pages, all of them under one policy. */
class RefusalViewTest {

  @RegisterExtension static final TestServer server = new TestServer("views", Application.class);

  @EnableAutoConfiguration
  @RestController
  static class Application {
    @GetMapping("/broken")
    void broken() {
      throw new IllegalStateException("on purpose");
    }

    @GetMapping("/wait")
    String waitPage() {
      return "Please wait";
    }

    @Bean
    View slowDown() {
      return new AbstractView() {
        @Override
        protected void renderMergedOutputModel(
            Map<String, Object> model, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
          response.getWriter().write("Over " + model.get("name"));
        }
      };
    }

    @Bean
    Refusals refusals() {
      return new Refusals();
    }
  }

  @ControllerAdvice
  static class Refusals {
    @ExceptionHandler
    ModelAndView refused(RateLimitExceededException e, HttpServletRequest request) {
      return new ModelAndView(request.getHeader("View"), Map.of("name", e.policy().name()));
    }
  }

  @ParameterizedTest
  @CsvSource({"slowDown, Over everything", "forward:/wait, Please wait"})
  void aHandlersViewIsRenderedForTheFiltersRefusal(String view, String page) {
    server.repeat(2, "GET /wait");
    HttpResponse<String> refused = server.send("GET /wait", "View", view);
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(refused.body()).isEqualTo(page);
    assertThat(header(refused, "Retry-After")).isEqualTo("30");
  }

  @Test
  void theErrorPageIsNotChargedThoughThePolicyCoversIt() {
    assertThat(server.repeat(3, "GET /broken", "View", "slowDown")).containsExactly(500, 500, 429);
  }
}
