package dev.weir.sample;

import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Knows nothing of Weir: the filter limits these paths, by the policies in application.yml. */
@RestController
class BookController {

  private final Catalogue catalogue;

  BookController(Catalogue catalogue) {
    this.catalogue = catalogue;
  }

  @GetMapping("/books")
  List<Book> books() {
    return catalogue.all();
  }

  @GetMapping("/search")
  List<Book> search(@RequestParam(defaultValue = "") String title) {
    return catalogue.search(title);
  }

  @GetMapping("/api/books/{id}")
  ResponseEntity<Book> book(@PathVariable int id) {
    return ResponseEntity.of(catalogue.find(id));
  }
}
