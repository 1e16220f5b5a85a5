package dev.slidegate.internal.admission;

import dev.slidegate.WindowRegistry;
import dev.slidegate.internal.policy.Policies;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.policy.PolicySettings;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.waiting.Caller;
import dev.slidegate.internal.waiting.Continuations;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The window registry: the limiter of each policy by name, and the way in that they share. */
public final class Registry implements WindowRegistry, AutoCloseable {
  private final Policies policies;
  private final Continuations continuations;
  private final Admitter admitter;

  /** Each limiter is here under its name as written and under the canonical form of it. */
  private final Map<String, Limiter> byName = new ConcurrentHashMap<>();

  /**
   * Creates a registry that closes the policies and the continuations when it is closed.
   *
   * @param currentCaller tells whether the current thread serves a request
   */
  public Registry(Policies policies, Continuations continuations, Supplier<Caller> currentCaller) {
    this.policies = policies;
    this.continuations = continuations;
    this.admitter = new Admitter(policies.timer(), continuations, currentCaller);
  }

  public synchronized Limiter add(PolicySettings settings, Function<Policy, SuppliedKeys> keys) {
    if (find(settings.name()) != null) {
      throw new IllegalStateException("There already is a policy " + settings.name());
    }
    Policy policy = policies.add(settings);
    Limiter limiter = new Limiter(policy, keys.apply(policy), admitter);
    byName.put(settings.name(), limiter);
    byName.put(Names.canonical(settings.name()), limiter);
    return limiter;
  }

  public @Nullable Limiter find(String name) {
    Limiter asWritten = byName.get(name);
    return asWritten != null ? asWritten : byName.get(Names.canonical(name));
  }

  @Override
  public Limiter limiter(String policy) {
    Limiter limiter = find(policy);
    if (limiter == null) {
      throw new SettingException(
          "There is no policy " + SettingException.quote(policy),
          Names.suggest(policy, policies.all().stream().map(Policy::name).toList()));
    }
    return limiter;
  }

  @Override
  public Set<String> policies() {
    return Collections.unmodifiableSet(
        new LinkedHashSet<>(policies.all().stream().map(Policy::name).toList()));
  }

  public Policies catalogue() {
    return policies;
  }

  public Admitter admitter() {
    return admitter;
  }

  @Override
  public void resetAll() {
    policies.resetAll();
  }

  /** Fails every waiting caller, and every later one who would have to wait. Others still pass. */
  public void dismissWaiters() {
    admitter.dismissAll(policies.all());
    policies.leaveFleets();
  }

  @Override
  public void close() {
    dismissWaiters();
    policies.close();
    continuations.close();
  }
}
