package dev.slidegate.internal.expression;

import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.DefaultParameterNameDiscoverer;

/** The {@code #names} that an expression may use where it stands, and how each gets its value. */
public final class Variables {
  private final Map<String, Reader> readers;
  private final String hint;
  private final Place place;

  private enum Place {
    INCOMING,
    OUTBOUND,
    ANYWHERE
  }

  /** Gets a value out of a call. */
  @FunctionalInterface
  public interface Reader {
    @Nullable Object read(Call call);
  }

  private Variables(Map<String, Reader> readers, String hint, Place place) {
    this.readers = readers;
    this.hint = hint;
    this.place = place;
  }

  /** In the filter. */
  public static Variables ofRequest() {
    return ofCall(Place.INCOMING).and("ip", Call::client);
  }

  /** On a request that the application sends. */
  public static Variables ofOutboundRequest() {
    return ofCall(Place.OUTBOUND);
  }

  private static Variables ofCall(Place place) {
    return new Variables(Map.of(), "", place)
        .and("request", call -> call.exchange() == null ? null : call.exchange().request())
        .and("principal", Call::principal);
  }

  /**
   * On a method. An argument hides a variable of the same name.
   *
   * @param declarations the method, and then what it overrides, which may name its parameters
   *     differently
   */
  public static Variables ofMethod(String name, List<Method> declarations) {
    Map<String, Reader> readers = new HashMap<>(ofRequest().readers);
    boolean named = declarations.get(0).getParameterCount() == 0;
    for (int d = declarations.size() - 1; d >= 0; d--) {
      Method declaration = declarations.get(d);
      @Nullable String[] names =
          new DefaultParameterNameDiscoverer().getParameterNames(declaration);
      named |= names != null;
      for (int i = 0; i < declaration.getParameterCount(); i++) {
        int index = i;
        Reader argument = call -> call.arguments()[index];
        readers.put("p" + i, argument);
        readers.put("a" + i, argument);
        // Kotlin gives no name for a suspend function's continuation.
        String parameter = names == null || i >= names.length ? null : names[i];
        if (parameter != null) {
          readers.put(parameter, argument);
        }
      }
    }
    String hint = named ? "" : " To use argument names, compile with -parameters.";
    return new Variables(readers, " It is applied to " + name + "." + hint, Place.INCOMING);
  }

  /** Where the place of use is not known yet, so that any name may be an argument. */
  public static Variables ofAnywhere() {
    return new Variables(Map.of(), "", Place.ANYWHERE);
  }

  /** Where nothing but the key is known. */
  public static Variables ofKey() {
    return new Variables(Map.of(), "", Place.INCOMING).forTier();
  }

  public boolean has(Collection<String> names) {
    return readers.keySet().containsAll(names);
  }

  public Variables forTier() {
    return and("key", call -> call.key());
  }

  public Variables forCount() {
    return and("status", call -> call.ending() == null ? null : call.ending().status())
        .and("result", call -> call.ending() == null ? null : call.ending().result())
        .and("exception", call -> call.ending() == null ? null : call.ending().exception())
        .and("response", call -> call.exchange() == null ? null : call.exchange().response());
  }

  /** Whether the call may be a request that the application sends. */
  public boolean mayBeOutbound() {
    return place != Place.INCOMING;
  }

  Reader reader(String name) {
    Reader reader = readers.get(name);
    if (reader == null && place != Place.ANYWHERE) {
      List<String> known =
          readers.keySet().stream()
              .filter(each -> !each.matches("a\\d+"))
              .map("#"::concat)
              .toList();
      throw new SettingException(
          "uses #" + name + ", and there is no such argument or variable",
          Names.suggest(name, known) + hint);
    }
    return reader != null ? reader : call -> null;
  }

  private Variables and(String name, Reader reader) {
    Map<String, Reader> more = new HashMap<>(readers);
    more.put(name, reader);
    return new Variables(more, hint, place);
  }
}
