package dev.weir.sample;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.weir.spring.RateLimited;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Limited by annotation: one method names a policy, and the other states its own. */
@RestController
class ReportController {

  private final Catalogue catalogue;

  ReportController(Catalogue catalogue) {
    this.catalogue = catalogue;
  }

  @RateLimited("exports")
  @PostMapping(path = "/export", produces = "text/tab-separated-values")
  String export() {
    return catalogue.all().stream()
        .map(book -> book.title() + "\t" + book.author() + "\t" + book.year() + "\n")
        .collect(joining());
  }

  @RateLimited(limits = "3/m")
  @GetMapping("/report")
  Map<String, Long> booksByAuthor() {
    return catalogue.all().stream().collect(groupingBy(Book::author, TreeMap::new, counting()));
  }
}
