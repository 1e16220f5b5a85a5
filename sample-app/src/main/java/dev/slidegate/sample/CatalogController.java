package dev.slidegate.sample;

import dev.slidegate.RateLimited;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The public API. The filter's "api" policy covers all of it, on top of each annotation. */
@RestController
@RequestMapping("/api")
class CatalogController {
  private static final List<Book> BOOKS =
      List.of(
          new Book("Emma", "Jane Austen"),
          new Book("Frankenstein", "Mary Shelley"),
          new Book("Middlemarch", "George Eliot"),
          new Book("The Time Machine", "H. G. Wells"));

  record Book(String title, String author) {}

  @GetMapping("/books")
  List<Book> books() {
    return BOOKS;
  }

  @GetMapping("/suggestion")
  @RateLimited(limit = "5/1m", key = "ip")
  Book suggestion() {
    return BOOKS.get(ThreadLocalRandom.current().nextInt(BOOKS.size()));
  }

  @GetMapping("/search")
  @RateLimited("search")
  List<Book> search(@RequestParam(defaultValue = "") String q) {
    String wanted = q.toLowerCase(Locale.ROOT);
    return BOOKS.stream()
        .filter(book -> book.title().toLowerCase(Locale.ROOT).contains(wanted))
        .toList();
  }
}
