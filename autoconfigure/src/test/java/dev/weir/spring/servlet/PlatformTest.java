package dev.weir.spring.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.ServletContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.SpringBootVersion;

/** The build runs this package's tests on several platforms; none may quietly become another. */
class PlatformTest {

  @RegisterExtension static final TestServer server = FilterApplication.SERVER;

  @Test
  void isTheOneThatTheBuildNames() {
    assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("tested.boot"));
    assertThat(server.bean(ServletContext.class).getServerInfo())
        .startsWith(System.getProperty("tested.server"));
  }
}
