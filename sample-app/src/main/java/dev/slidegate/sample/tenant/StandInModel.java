package dev.slidegate.sample.tenant;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;

/** Plays a language model: it streams words, and says at the end how many tokens they took. */
@Component
public class StandInModel {
  private static final List<String> WORDS = List.of("You", " might", " enjoy", " Middlemarch", ".");
  private static final int CHARACTERS_PER_TOKEN = 4;

  /** Only the last piece has the total. */
  public record Piece(String text, @Nullable Integer totalTokens) {}

  public Flux<Piece> answer(String prompt) {
    int total = prompt.length() / CHARACTERS_PER_TOKEN + WORDS.size();
    return Flux.fromIterable(WORDS)
        .delayElements(Duration.ofMillis(20))
        .map(word -> new Piece(word, null))
        .concatWithValues(new Piece("", total));
  }
}
