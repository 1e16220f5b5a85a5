package dev.slidegate.internal.client;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;

/**
 * Makes the customizer through which Boot's builders, and its HTTP service groups, get the limits.
 * Its interface stands in another package in each line of Boot, so it is implemented by a proxy.
 */
public final class CustomizerFactory implements FactoryBean<Object> {
  private final ClientKind kind;
  private final @Nullable Class<?> type;
  private final Supplier<LimitedClients> clients;

  public CustomizerFactory(
      ClientKind kind, @Nullable ClassLoader classes, Supplier<LimitedClients> clients) {
    this.kind = kind;
    this.type = kind.customizer(classes).orElse(null);
    this.clients = clients;
  }

  @Override
  public @Nullable Object getObject() {
    return type == null
        ? null
        : Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this::invoke);
  }

  @Override
  public @Nullable Class<?> getObjectType() {
    return type;
  }

  private @Nullable Object invoke(Object proxy, Method method, Object[] arguments)
      throws Throwable {
    if (method.isDefault()) {
      return InvocationHandler.invokeDefault(proxy, method, arguments);
    }
    if (method.getDeclaringClass() == Object.class) {
      return method.getName().equals("equals") ? proxy == arguments[0] : method.invoke(this);
    }
    clients.get().install(kind, arguments[0]);
    return null;
  }
}
