package dev.slidegate.internal.rule;

import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.expression.Expressions;
import dev.slidegate.internal.expression.ParsedExpression;
import dev.slidegate.internal.expression.Texts;
import dev.slidegate.internal.expression.Variables;
import dev.slidegate.internal.expression.WholeNumbers;
import dev.slidegate.internal.limit.BillingCalendar;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.LimitChoice;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.Setting;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.RecurringWarning;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** Asks a policy's expressions about one key's limit: {@code limit-from}, else {@code tier}. */
public final class LimitLookup {
  private static final Log LOG = LogFactory.getLog(LimitLookup.class);

  private final Policy policy;
  private final @Nullable ParsedExpression limitFrom;
  private final @Nullable ParsedExpression tier;
  private final KeyCalendars calendars;
  private final boolean fixed;
  private final RecurringWarning limitFromFailed;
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
    this.calendars = new KeyCalendars(policy, settings, expressions);
    this.fixed = settings.settings().findAny().isEmpty();
    this.limitFromFailed = new RecurringWarning(LimitLookup.class, policy::nowNanos);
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

  /** Throws if the tier fails. A failing {@code limit-from} only has no opinion. */
  public Result choose(Call call, String key) {
    if (fixed) {
      return Result.NONE;
    }
    Call keyed = call.withKey(key);
    BillingCalendar calendar = calendars.of(keyed);
    Object given = askLimitFrom(keyed);
    boolean givenLater = AsyncValues.isLater(given);
    Limit own = givenLater ? null : ownLimit(given);
    Object tierValue = own != null || tier == null ? null : tier.value(keyed);
    if (!givenLater && !AsyncValues.isLater(tierValue)) {
      return Result.of(new LimitChoice(own, tierName(tierValue), calendar));
    }
    return new Result(
        null,
        subscriber ->
            AsyncValues.resolve(givenLater ? given : null, subscriber)
                .handle(
                    (value, failure) ->
                        Optional.ofNullable(failure == null ? ownLimit(value) : noOpinion(failure)))
                .thenCompose(
                    found ->
                        AsyncValues.resolve(found.isPresent() ? null : tierValue, subscriber)
                            .thenApply(
                                name ->
                                    new LimitChoice(
                                        found.orElse(null), tierName(name), calendar))));
  }

  private @Nullable Object askLimitFrom(Call keyed) {
    try {
      return limitFrom == null ? null : limitFrom.value(keyed);
    } catch (RuntimeException e) {
      return noOpinion(e);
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
      return noOpinion(e.at("Its value", value));
    } catch (IllegalStateException e) {
      return noOpinion(e);
    }
  }

  private @Nullable Limit noOpinion(Throwable cause) {
    limitFromFailed.log(
        "The limit-from of policy "
            + policy.name()
            + " failed, so such calls get their tier or the policy's limit.",
        cause);
    return null;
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
