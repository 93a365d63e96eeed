package dev.weir.spring.servlet;

import dev.weir.spring.RateLimitExceededException;
import dev.weir.spring.RateLimited;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.oauth2.core.DefaultOAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.server.resource.introspection.BadOpaqueTokenException;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.CorsConfigurationSource;

/** Has Spring Security, CORS, a context path and its own answer to a refusal. */
@EnableAutoConfiguration
@EnableWebSecurity
@RestController
@Import({SecuredApplication.CatchAll.class, SecuredApplication.Refusals.class})
class SecuredApplication {

  static final TestServer SERVER = new TestServer("security", SecuredApplication.class);

  final AtomicInteger passwordChecks = new AtomicInteger();

  /** Bearer tokens, and a CORS source that is no bean. */
  @Bean
  @Order(1)
  SecurityFilterChain partners(HttpSecurity http) throws Exception {
    var partners = new CorsConfiguration().applyPermitDefaultValues();
    partners.setAllowedOrigins(List.of("https://partner.example"));
    return http.securityMatcher("/partner/**")
        .authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
        .cors(cors -> cors.configurationSource(request -> partners))
        .oauth2ResourceServer(o -> o.opaqueToken(t -> t.introspector(SecuredApplication::owner)))
        .build();
  }

  /** Its own AuthenticationManager, which publishes no events, and a forward after a failure. */
  @Bean
  @Order(2)
  SecurityFilterChain staff(HttpSecurity http) throws Exception {
    return http.securityMatcher("/staff/**")
        .csrf(csrf -> csrf.disable())
        .authenticationManager(
            attempt -> {
              throw new BadCredentialsException("wrong");
            })
        .formLogin(form -> form.loginProcessingUrl("/staff/login").failureForwardUrl("/sorry"))
        .build();
  }

  /** A good token is its owner's name, a dot and anything. */
  private static OAuth2AuthenticatedPrincipal owner(String token) {
    if (!token.contains(".")) {
      throw new BadOpaqueTokenException("unknown token");
    }
    String name = token.substring(0, token.indexOf('.'));
    return new DefaultOAuth2AuthenticatedPrincipal(name, Map.of("sub", name), List.of());
  }

  @Bean
  SecurityFilterChain security(HttpSecurity http) throws Exception {
    return http.authorizeHttpRequests(
            requests ->
                requests
                    .requestMatchers("/api/**", "/report")
                    .authenticated()
                    .anyRequest()
                    .permitAll())
        .csrf(csrf -> csrf.disable())
        .formLogin(Customizer.withDefaults())
        .httpBasic(Customizer.withDefaults())
        .build();
  }

  /** Where Boot's security starter puts it. */
  @Bean
  FilterRegistrationBean<Filter> securityFilter(
      @Qualifier("springSecurityFilterChain") Filter chain) {
    var registration = new FilterRegistrationBean<>(chain);
    registration.setOrder(-100);
    return registration;
  }

  @Bean
  UserDetailsService users() {
    return name -> {
      passwordChecks.incrementAndGet();
      return User.withUsername(name).password("{noop}right").build();
    };
  }

  @Bean
  CorsConfigurationSource corsConfigurationSource() {
    return request -> new CorsConfiguration().applyPermitDefaultValues();
  }

  @GetMapping({"/api/data", "/partner/data"})
  void data() {}

  @RateLimited(limits = "2/m")
  @PostMapping("/sorry")
  void sorry() {}

  @RateLimited(limits = "1/m", key = "principal")
  @GetMapping("/report")
  void report() {}

  @Order(1)
  @RestControllerAdvice
  static class CatchAll {
    @ExceptionHandler
    ResponseEntity<String> anything(Exception e) {
      return ResponseEntity.internalServerError().build();
    }
  }

  @Order(2)
  @RestControllerAdvice
  static class Refusals {
    @ExceptionHandler
    Map<String, String> refused(RateLimitExceededException e) {
      return Map.of("refusedBy", e.policy().name());
    }
  }
}
