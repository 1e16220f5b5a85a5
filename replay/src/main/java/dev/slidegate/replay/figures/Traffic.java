package dev.slidegate.replay.figures;

import dev.slidegate.replay.log.Request;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** What the keys of a log really did, whatever the limits. */
public final class Traffic {
  private final Keys keys = new Keys();
  private final UnaryOperator<String> labels;
  private final Peaks peaks = Span.newPeaks();
  private final Routes routes = new Routes();
  private final Timeline timeline = new Timeline();
  private long requests;
  private long firstMillis;
  private long lastMillis;
  private boolean wholeSeconds = true;

  /** Takes the way from a key to the text that may be shown for it. */
  public Traffic(UnaryOperator<String> labels) {
    this.labels = labels;
  }

  public void add(Request request, String key) {
    lastMillis = request.epochMillis();
    if (requests++ == 0) {
      firstMillis = lastMillis;
    }
    wholeSeconds &= lastMillis % 1000 == 0;
    int keyId = keys.id(key);
    peaks.add(keyId, lastMillis);
    timeline.add(lastMillis, false);
    String path = request.path();
    if (path != null) {
      routes.add(request.method() == null ? "*" : request.method(), path, keyId, lastMillis);
    }
  }

  /** Whole seconds cannot show a key's true peak in a second, so they get no such rate. */
  public List<Suggestion> suggestions() {
    List<Span> spans = wholeSeconds ? List.of(Span.MINUTE, Span.HOUR) : List.of(Span.values());
    return Stream.of(990, 999)
        .map(perMille -> Suggestion.of(peaks, spans, perMille, id -> labels.apply(keys.text(id))))
        .toList();
  }

  public long requests() {
    return requests;
  }

  public long firstMillis() {
    return firstMillis;
  }

  public long lastMillis() {
    return lastMillis;
  }

  public boolean hasWholeSeconds() {
    return wholeSeconds;
  }

  public Peaks peaks() {
    return peaks;
  }

  public Routes routes() {
    return routes;
  }

  public Timeline timeline() {
    return timeline;
  }
}
