package dev.slidegate.internal.http;

import dev.slidegate.RateLimitExceededException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a request that Slidegate stops, whatever form it is sent in.
 *
 * @param json the problem details
 * @param text what a person is told, before the time to wait
 * @param retryAfterSeconds 0 if waiting does not help
 * @param policies those that the client may know of
 * @param exception what an application's handler is given, if the client's own limit refused it
 */
@SuppressWarnings("ArrayRecordComponent") // Refusals share their bodies, and are never compared.
public record Refusal(
    Throwable cause,
    int status,
    byte[] json,
    String text,
    long retryAfterSeconds,
    List<String> policies,
    @Nullable RateLimitExceededException exception) {

  /** The text and the advice, for a protocol whose clients may never see a header. */
  public String inWords() {
    return (text + " " + advice()).strip();
  }

  /** How long to wait, as a sentence. Empty if waiting does not help. */
  public String advice() {
    return retryAfterSeconds == 0
        ? ""
        : "Please try again in " + RefusalPage.inWords(retryAfterSeconds) + ".";
  }
}
