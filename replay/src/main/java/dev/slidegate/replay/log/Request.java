package dev.slidegate.replay.log;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One line of a log. What the line does not tell is null.
 *
 * @param target the path and the query, as the client sent them
 * @param status 0 if the line has none
 * @param headers those that were asked for, by their names in lower case
 */
public record Request(
    long epochMillis,
    String address,
    @Nullable String method,
    @Nullable String target,
    int status,
    @Nullable String user,
    Map<String, String> headers) {

  /** The target without its query. */
  public @Nullable String path() {
    int query = target == null ? -1 : target.indexOf('?');
    return target == null || query < 0 ? target : target.substring(0, query);
  }

  public @Nullable String query() {
    int query = target == null ? -1 : target.indexOf('?');
    return target == null || query < 0 ? null : target.substring(query + 1);
  }
}
