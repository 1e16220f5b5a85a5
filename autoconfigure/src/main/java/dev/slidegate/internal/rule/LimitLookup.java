package dev.slidegate.internal.rule;

import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Texts;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.expression.WholeNumbers;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.KnownLimits;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.RecurringWarning;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/**
 * Asks a policy's expressions about one key's limit: {@code limit-from}, else {@code tier}, and its
 * calendar. Null is no opinion. An exception or nonsense is no answer, and the key keeps the last
 * that is known.
 */
public final class LimitLookup {
  private static final Log LOG = LogFactory.getLog(LimitLookup.class);

  private final Policy policy;
  private final @Nullable ParsedExpression limitFrom;
  private final @Nullable ParsedExpression tier;
  private final KeyCalendars calendars;
  private final boolean fixed;
  private final RecurringWarning failed;
  private final AtomicBoolean warnedOfTier = new AtomicBoolean();

  /** The choice, or else a way to get it once an expression's value has come. */
  public record Result(
      @Nullable LimitChoice choice,
      Function<AsyncValues.Subscriber, CompletableFuture<LimitChoice>> later) {
    static final Result NONE = of(LimitChoice.NONE);

    static Result of(LimitChoice choice) {
      return new Result(choice, subscriber -> CompletableFuture.completedFuture(choice));
    }

    /** Blocks if the choice is not there yet. */
    public LimitChoice await() {
      return choice != null ? choice : AsyncValues.await(later.apply(AsyncValues.PLAIN));
    }
  }

  public LimitLookup(
      Policy policy, LookupSettings settings, Expressions expressions, Variables variables) {
    this.policy = policy;
    this.limitFrom = parse(settings.limitFrom(), expressions, variables);
    this.tier = parse(settings.tier(), expressions, variables);
    this.calendars = new KeyCalendars(settings, expressions);
    this.fixed = settings.settings().findAny().isEmpty();
    this.failed = new RecurringWarning(LimitLookup.class, policy::nowNanos);
  }

  private static @Nullable ParsedExpression parse(
      @Nullable Setting setting, Expressions expressions, Variables variables) {
    return setting == null
        ? null
        : setting.read(text -> expressions.parse(text, variables.forTier()));
  }

  /** Whether every key gets the policy's own limit. */
  public boolean isFixed() {
    return fixed;
  }

  /** The variables that {@code limit-from} and {@code tier} name. */
  public Set<String> variables() {
    return Stream.of(limitFrom, tier)
        .flatMap(Stream::ofNullable)
        .flatMap(each -> each.variables().stream())
        .collect(Collectors.toSet());
  }

  /** Never throws. */
  public Result choose(Call call, String key) {
    if (fixed) {
      return Result.NONE;
    }
    Call keyed = call.withKey(key);
    Supplier<LimitChoice> again = () -> choose(call, key).await();
    KnownLimits.Known known = policy.knownLimits().of(key);
    if (!known.mayAsk()) {
      return Result.of(choice(known.plan(), known.calendar(), again));
    }
    BillingCalendar calendar = calendar(keyed);
    try {
      Object given = limitFrom == null ? null : limitFrom.value(keyed);
      if (AsyncValues.isLater(given)) {
        return later(
            known,
            calendar,
            again,
            subscriber ->
                AsyncValues.resolve(given, subscriber)
                    .thenCompose(
                        value -> {
                          Limit own = ownLimit(value);
                          return planOf(own, tierUnless(own, keyed), subscriber);
                        }));
      }
      Limit own = ownLimit(given);
      Object tierValue = tierUnless(own, keyed);
      return AsyncValues.isLater(tierValue)
          ? later(known, calendar, again, subscriber -> planOf(own, tierValue, subscriber))
          : Result.of(
              learn(known, new KnownLimits.Plan(own, tierName(tierValue)), calendar, again));
    } catch (RuntimeException e) {
      warn("limit", e);
      return Result.of(learn(known, null, calendar, again));
    }
  }

  /** What was last said of a key, or null if nothing was. It asks no expression. */
  @Nullable LimitChoice lastKnown(String key) {
    KnownLimits.Known known = policy.knownLimits().find(key);
    return known == null || known.plan() == null
        ? null
        : choice(known.plan(), known.calendar(), null);
  }

  private @Nullable Object tierUnless(@Nullable Limit own, Call keyed) {
    return own != null || tier == null ? null : tier.value(keyed);
  }

  private CompletableFuture<KnownLimits.Plan> planOf(
      @Nullable Limit own, @Nullable Object tierValue, AsyncValues.Subscriber subscriber) {
    return AsyncValues.resolve(tierValue, subscriber)
        .thenApply(name -> new KnownLimits.Plan(own, tierName(name)));
  }

  private Result later(
      KnownLimits.Known known,
      @Nullable BillingCalendar calendar,
      Supplier<LimitChoice> again,
      Function<AsyncValues.Subscriber, CompletableFuture<KnownLimits.Plan>> plan) {
    return new Result(
        null,
        subscriber ->
            CompletableFuture.completedFuture(subscriber)
                .thenCompose(plan)
                .handle(
                    (answer, failure) -> {
                      if (failure != null) {
                        warn("limit", Ending.unwrap(failure));
                      }
                      return learn(known, answer, calendar, again);
                    }));
  }

  private LimitChoice learn(
      KnownLimits.Known known,
      KnownLimits.@Nullable Plan plan,
      @Nullable BillingCalendar calendar,
      Supplier<LimitChoice> again) {
    known.learn(plan, calendar);
    return choice(
        plan != null ? plan : known.plan(), calendar != null ? calendar : known.calendar(), again);
  }

  private LimitChoice choice(
      KnownLimits.@Nullable Plan plan,
      @Nullable BillingCalendar calendar,
      @Nullable Supplier<LimitChoice> again) {
    BillingCalendar turns = calendar != null ? calendar : calendars.withoutLookUp();
    boolean guessed = turns.guessed() || (plan == null && (limitFrom != null || tier != null));
    return new LimitChoice(
        plan == null ? null : plan.own(), plan == null ? null : plan.tier(), turns, guessed, again);
  }

  private @Nullable BillingCalendar calendar(Call keyed) {
    try {
      return calendars.of(keyed);
    } catch (RuntimeException e) {
      warn("zone or billing-day", e);
      return null;
    }
  }

  private @Nullable Limit ownLimit(@Nullable Object wrapped) {
    Object value = ObjectUtils.unwrapOptional(wrapped);
    if (value == null) {
      return null;
    }
    try {
      if (value instanceof CharSequence text) {
        return policy.parsedLimits().of(policy.settings(), text.toString());
      }
      long count = WholeNumbers.orNegative(value);
      if (count < 0 || count > Rate.MAX_COUNT) {
        throw new SettingException(
            "is no count", "Give a whole number from 0 to " + Rate.MAX_COUNT + ".");
      }
      return policy.parsedLimits().of(policy.settings(), count);
    } catch (SettingException e) {
      throw e.at("The value of limit-from", value);
    }
  }

  private void warn(String what, Throwable cause) {
    failed.log(
        "Policy %s could not look up the %s of a key, which keeps the last that is known, or else gets the policy's own."
            .formatted(policy.name(), what),
        cause);
  }

  private @Nullable String tierName(@Nullable Object value) {
    String name = value instanceof String text ? text : Texts.of(value);
    if (name != null
        && !warnedOfTier.get()
        && policy.settings().tiers().find(name) == null
        && !name.isBlank()
        && !warnedOfTier.getAndSet(true)) {
      LOG.warn(
          "The tier of policy %s gave %s, which its tiers do not list, so such calls get the policy's limit. %s This is logged once."
              .formatted(
                  policy.name(),
                  SettingException.quote(name),
                  Names.suggest(
                      name.substring(0, Math.min(100, name.length())),
                      policy.settings().tiers().asWritten().keySet())));
    }
    return name;
  }
}
