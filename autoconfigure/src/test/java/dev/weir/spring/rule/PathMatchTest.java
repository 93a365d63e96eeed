package dev.weir.spring.rule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Spring's own matcher is the judge, on seeded random paths. */
class PathMatchTest {

  private static final List<String> PIECES =
      List.of(
          "/", "/", "/a", "/a", "/b", "a", "b", "%61", ";x=1", ".", "/..", "/%C3%A9", "/a:b",
          "/a%20b");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/",
        "/**",
        "/a",
        "/a/",
        "/a/b",
        "/a/**",
        "/a/*",
        "/*",
        "/a*",
        "/{x}/b",
        "/a/{*rest}",
        "/a/{x:[ab]+}",
        "/é/**",
        "/a:b",
        "/a b",
        "/a/{x}/"
      })
  void everyPathThatReachesAHandlerOfThePatternMatchesIt(String pattern) {
    PathPattern handler = PathPatternParser.defaultInstance.parse(pattern);
    PathMatch policy = PathMatch.including(pattern);
    assertThat(randomPaths().stream().filter(p -> handler.matches(PathContainer.parsePath(p))))
        .isNotEmpty()
        .allMatch(path -> PathSpellings.of(path).stream().anyMatch(policy::matches));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", "/**", "/a", "/a/b", "/a/**", "/a/b/**", "/a/*", "/a*"})
  void comparingAsTextAgreesWithSpring(String pattern) {
    PathPattern spring = PathPatternParser.defaultInstance.parse(pattern);
    PathMatch ours = PathMatch.excluding(pattern);
    assertThat(randomPaths().stream().flatMap(path -> PathSpellings.of(path).stream()))
        .allMatch(path -> ours.matches(path) == spring.matches(PathContainer.parsePath(path)));
  }

  private static List<String> randomPaths() {
    Random random = new Random(7);
    return random
        .ints(5000, 0, 6)
        .mapToObj(
            n -> String.join("", random.ints(n, 0, PIECES.size()).mapToObj(PIECES::get).toList()))
        .map(path -> path.startsWith("/") ? path : "/" + path)
        .distinct()
        .toList();
  }
}
