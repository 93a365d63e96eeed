package dev.weir.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.RateLimiters;
import dev.weir.spring.RateLimited;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@WebMvcTest
@AutoConfigureMockMvc(addFilters = false)
@ContextConfiguration(classes = WebSliceTest.Limited.class)
class WebSliceTest {

  @RestController
  static class Limited {
    @RateLimited(limits = "1/h")
    @GetMapping("/limited")
    void limited() {}
  }

  @Test
  void aSliceLeavesWeirOut(@Autowired MockMvcTester mvc, @Autowired ApplicationContext context) {
    assertThat(mvc.get().uri("/limited")).hasStatusOk();
    assertThat(mvc.get().uri("/limited")).hasStatusOk();
    assertThat(context.getBeansOfType(RateLimiters.class)).isEmpty();
  }
}
