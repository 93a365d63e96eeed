package dev.weir.sample;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.springframework.stereotype.Component;

@Component
class Catalogue {

  private final List<Book> books =
      List.of(
          new Book(1, "The Mill on the Floss", "George Eliot", 1860),
          new Book(2, "Middlemarch", "George Eliot", 1872),
          new Book(3, "Life on the Mississippi", "Mark Twain", 1883),
          new Book(4, "Three Men in a Boat", "Jerome K. Jerome", 1889),
          new Book(5, "The Wind in the Willows", "Kenneth Grahame", 1908));

  List<Book> all() {
    return books;
  }

  Optional<Book> find(int id) {
    return books.stream().filter(book -> book.id() == id).findFirst();
  }

  List<Book> search(String words) {
    String wanted = words.toLowerCase(Locale.ROOT);
    return books.stream()
        .filter(book -> book.title().toLowerCase(Locale.ROOT).contains(wanted))
        .toList();
  }
}
