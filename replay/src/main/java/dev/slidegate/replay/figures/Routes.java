package dev.slidegate.replay.figures;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/*
 * Requests and peaks by route: a method and a path, with {id} for each segment that looks like one.
 *
 * Which routes are busiest is known only at the end, and a log may have millions. So all are
 * followed while there is room, and the quietest give way when there is not.
 */
public final class Routes {
  private static final int MAX_ROUTES = 20_000;
  private static final int MAX_KEYS_IN_ALL_ROUTES = 2_000_000;
  private static final int MIN_TOKEN_LENGTH = 16;

  /** One route's figures. */
  public static final class Route {
    private final String name;
    private long requests;
    private @Nullable Peaks peaks = Span.newPeaks();

    private Route(String name) {
      this.name = name;
    }

    public String name() {
      return name;
    }

    public long requests() {
      return requests;
    }

    /** Null if they had to give way. */
    public @Nullable Peaks peaks() {
      return peaks;
    }
  }

  private final Map<String, Route> routes = new HashMap<>();
  private int keysInAllRoutes;
  private boolean forgotSome;

  void add(String method, String path, int keyId, long epochMillis) {
    Route route = routes.computeIfAbsent(name(method, path), Route::new);
    route.requests++;
    Peaks peaks = route.peaks;
    if (peaks != null) {
      int before = peaks.keys();
      peaks.add(keyId, epochMillis);
      keysInAllRoutes += peaks.keys() - before;
    }
    if (routes.size() > MAX_ROUTES || keysInAllRoutes > MAX_KEYS_IN_ALL_ROUTES) {
      makeRoom();
    }
  }

  private void makeRoom() {
    List<Route> quietestLast = busiest(routes.size());
    boolean tooMany = routes.size() > MAX_ROUTES;
    forgotSome |= tooMany;
    for (int i = quietestLast.size() - 1; i >= 0; i--) {
      Route route = quietestLast.get(i);
      boolean forget = tooMany && i >= MAX_ROUTES / 2;
      if (route.peaks != null && (forget || keysInAllRoutes > MAX_KEYS_IN_ALL_ROUTES * 0.9)) {
        keysInAllRoutes -= route.peaks.keys();
        route.peaks = null;
      }
      if (forget) {
        routes.remove(route.name);
      }
    }
  }

  private static String name(String method, String path) {
    StringBuilder name = new StringBuilder(path.length() + 16).append(method).append(' ');
    for (int start = 1, end; start <= path.length(); start = end + 1) {
      end = path.indexOf('/', start);
      end = end < 0 ? path.length() : end;
      if (isId(path, start, end)) {
        name.append("/{id}");
      } else {
        name.append(path, start - 1, end);
      }
    }
    return name.toString();
  }

  /** A number, or a long run of hexadecimal digits such as a UUID. */
  private static boolean isId(String path, int start, int end) {
    boolean token = end - start >= MIN_TOKEN_LENGTH;
    for (int i = start; i < end; i++) {
      char c = path.charAt(i);
      if (Character.digit(c, token ? 16 : 10) < 0 && !(token && c == '-')) {
        return false;
      }
    }
    return end > start;
  }

  public List<Route> busiest(int count) {
    return routes.values().stream()
        .sorted(Comparator.comparingLong(Route::requests).reversed().thenComparing(Route::name))
        .limit(count)
        .toList();
  }

  /** Whether a route may have been forgotten while it was quiet, and counted afresh later. */
  public boolean forgotSome() {
    return forgotSome;
  }
}
