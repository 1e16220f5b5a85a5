package dev.slidegate.replay.engine;

import dev.slidegate.internal.http.HttpSupport;
import dev.slidegate.internal.http.IncomingExchange;
import dev.slidegate.internal.http.MappedHandler;
import dev.slidegate.internal.http.Peer;
import dev.slidegate.internal.http.RequestState;
import dev.slidegate.internal.http.route.PathSpelling;
import dev.slidegate.replay.log.Request;
import java.security.Principal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/** A logged request as a web stack would present it. It has no handler, and no response. */
final class LoggedExchange extends IncomingExchange implements Peer {
  private static final List<PathSpelling> NO_PATH = PathSpelling.of(PathContainer.parsePath("/"));

  private final Request logged;
  private final RequestView view;
  private final String forwardingHeader;
  private final Mount mount;
  private @Nullable List<PathSpelling> spellings;

  /** Public, so that expressions may call it. */
  public record User(String name) implements Principal {
    @Override
    public String getName() {
      return name;
    }
  }

  LoggedExchange(Request logged, HttpSupport http, Mount mount) {
    super(new RequestState(), http);
    this.logged = logged;
    this.view = new RequestView(logged);
    this.forwardingHeader = http.settings().clientIpHeader();
    this.mount = mount;
  }

  @Nullable Integer status() {
    return logged.status() == 0 ? null : logged.status();
  }

  boolean reachesApplication() {
    return !ownSpellings().isEmpty();
  }

  private List<PathSpelling> ownSpellings() {
    if (spellings == null) {
      spellings = mount.spellings(logged.path());
    }
    return spellings;
  }

  @Override
  protected List<PathSpelling> spellings() {
    return reachesApplication() ? ownSpellings() : NO_PATH;
  }

  @Override
  public Object request() {
    return view;
  }

  @Override
  public @Nullable Principal principal() {
    return logged.user() == null ? null : new User(logged.user());
  }

  @Override
  public String method() {
    return view.getMethod();
  }

  @Override
  public @Nullable String header(String name) {
    return view.getHeader(name);
  }

  @Override
  protected @Nullable String rawParam(String name) {
    return view.getParameter(name);
  }

  @Override
  protected Peer peer() {
    return this;
  }

  @Override
  public String address() {
    return logged.address();
  }

  @Override
  public List<String> forwardingLines() {
    String line = logged.headers().isEmpty() ? null : header(forwardingHeader);
    return line == null ? List.of() : List.of(line);
  }

  @Override
  protected @Nullable MappedHandler findHandler() {
    return null;
  }

  @Override
  protected @Nullable Object mappingAttribute(String name) {
    return null;
  }

  @Override
  protected void setHeader(String name, String value) {}

  @Override
  protected void expose(String names) {}
}
