package dev.slidegate.internal.http;

import dev.slidegate.internal.call.CurrentUser;
import dev.slidegate.internal.call.Exchange;
import java.security.Principal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A message on a WebSocket, whose client and user are those of its session. */
public record SessionExchange(
    Object request,
    RemoteCalls.Client peer,
    @Nullable Principal user,
    Function<String, @Nullable String> headers)
    implements Exchange {
  @Override
  public String client() {
    return peer.key();
  }

  @Override
  public boolean isExempt() {
    return peer.exempt();
  }

  @Override
  public @Nullable Principal principal() {
    Principal signedIn = CurrentUser.signedIn(user);
    return signedIn != null ? signedIn : CurrentUser.get();
  }

  @Override
  public @Nullable String header(String name) {
    return headers.apply(name);
  }
}
