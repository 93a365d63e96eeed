package dev.weir.browser;

import static dev.weir.browser.Board.browser;
import static dev.weir.browser.Board.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;

/** Behind a login, on a management port with base paths, and with both endpoints renamed. */
class CsrfTest {

  @RegisterExtension static final Board board = new Board();

  private static Application app;
  private static volatile String tokensKeptIn = "";

  static class Secured {

    @Bean
    SecurityFilterChain session(HttpSecurity http) {
      return login("session", http).build();
    }

    @Bean
    SecurityFilterChain cookie(HttpSecurity http) {
      var cookies = new CookieCsrfTokenRepository();
      return login("cookie", http).csrf(csrf -> csrf.csrfTokenRepository(cookies)).build();
    }

    @Bean
    SecurityFilterChain singlePage(HttpSecurity http) {
      return login("spa", http).csrf(csrf -> csrf.spa()).build();
    }

    private static HttpSecurity login(String name, HttpSecurity http) {
      return http.securityMatcher(request -> tokensKeptIn.equals(name))
          .authorizeHttpRequests(
              requests ->
                  requests.requestMatchers("/ops/**").authenticated().anyRequest().permitAll())
          .formLogin(Customizer.withDefaults());
    }

    @Bean
    UserDetailsService users() {
      return name -> User.withUsername(name).password("{noop}right").build();
    }
  }

  @BeforeAll
  static void start() {
    app =
        Application.start(
            Secured.class,
            Application.WRITABLE,
            "management.server.address=127.0.0.1",
            "management.server.port=0",
            "management.server.base-path=/manage",
            "management.endpoints.web.base-path=/ops",
            "management.endpoints.web.path-mapping.weir=limits",
            "management.endpoints.web.path-mapping.weirboard=pages/limits");
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"session", "cookie", "spa"})
  void writesCarryTheTokenUntilTheOperatorIsSignedOut(String repository) {
    tokensKeptIn = repository;
    board.open(app.managementUrl("/manage/ops/pages/limits"));
    browser.fill("#username", "operator");
    browser.fill("#password", "right" + Keys.ENTER);
    browser.awaitText("#contact", "Live");
    String withoutToken = "return fetch('../limits/api', {method: 'DELETE'}).then(r => r.status)";
    assertThat(browser.run(withoutToken)).isEqualTo(403L);

    board.edit("api", "1/h");
    browser.awaitText(row("api"), "Overridden");
    assertThat(app.statuses(2, "/api", repository)).containsExactly(200, 429);
    board.drop("api");

    browser.driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
    board.edit("api", "2/h");
    browser.awaitText("#editor .error", "You are signed out");
  }
}
