package dev.slidegate.internal.http;

import dev.slidegate.Decision;
import dev.slidegate.RateLimitExceededException;
import dev.slidegate.Reason;
import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Limiter;
import dev.slidegate.internal.admission.ShutdownException;
import dev.slidegate.internal.rule.InvalidCostException;
import dev.slidegate.internal.rule.PolicyDefinition;
import dev.slidegate.internal.rule.RefusalSettings;
import dev.slidegate.internal.rule.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ConcurrentLruCache;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;

/** Works out the answer to each of Slidegate's exceptions. */
public final class Refusals {
  private static final int MAX_CACHED_BODIES = 256;
  private static final int MAX_WRAPPERS = 16;
  private static final String TOO_MANY = "Too many requests.";
  private static final Problem BUSY =
      Problem.unavailable("The service is busy at the moment.", List.of());

  private final Rules rules;
  private final LimitHeaders headers;
  private final ConcurrentLruCache<Problem, byte[]> bodies =
      new ConcurrentLruCache<>(MAX_CACHED_BODIES, Problem::toJson);

  Refusals(Rules rules, LimitHeaders headers) {
    this.rules = rules;
    this.headers = headers;
  }

  /** Null for an exception that is not Slidegate's to answer. */
  public @Nullable Refusal of(Throwable thrown) {
    return of(thrown, wrapper -> false);
  }

  /**
   * The same, where the application may have wrapped a refusal in order to answer it otherwise. A
   * wrapper with a status of its own is always such a one.
   */
  public @Nullable Refusal of(Throwable thrown, Predicate<Throwable> applicationAnswers) {
    List<Throwable> wrappers = new ArrayList<>(0);
    for (Throwable cause = thrown;
        cause != null && wrappers.size() < MAX_WRAPPERS;
        cause = cause.getCause()) {
      Refusal refusal = ofUnwrapped(cause);
      if (refusal != null) {
        return wrappers.stream().anyMatch(applicationAnswers.or(Refusals::hasStatus))
            ? null
            : refusal;
      }
      wrappers.add(cause);
    }
    return null;
  }

  private static boolean hasStatus(Throwable wrapper) {
    return wrapper instanceof ErrorResponse
        || AnnotatedElementUtils.hasAnnotation(wrapper.getClass(), ResponseStatus.class);
  }

  private @Nullable Refusal ofUnwrapped(Throwable cause) {
    if (cause instanceof RateLimitExceededException refusal) {
      return ofLimit(refusal);
    }
    if (cause instanceof InvalidCostException) {
      return withoutPolicy(cause, Problem.badRequest(cause.getMessage() + "."), 0);
    }
    if (cause instanceof BusyException) {
      return withoutPolicy(cause, BUSY, 1);
    }
    return cause instanceof ShutdownException
        ? withoutPolicy(cause, Problem.unavailable("The server is shutting down.", List.of()), 0)
        : null;
  }

  private Refusal ofLimit(RateLimitExceededException cause) {
    Decision decision = cause.decision();
    long seconds =
        decision.reason() == Reason.COST
            ? 0
            : Math.max(1, LimitHeaders.seconds(decision.retryAfter().toNanos()));
    // A test may have made the exception, for a policy that does not exist.
    Limiter limiter = rules.registry().find(decision.policy());
    PolicyDefinition definition = limiter == null ? null : rules.definition(limiter.policy());
    if (definition != null && definition.outbound() != null) {

      return withoutPolicy(cause, BUSY, Math.max(1, seconds));
    }
    List<String> violated = headers.violated(cause);
    if (decision.reason() == Reason.STORE) {
      Problem unchecked =
          Problem.unavailable("The rate limit cannot be checked at the moment.", violated);
      return ofClient(cause, unchecked, unchecked.detail(), seconds);
    }
    if (decision instanceof Admission admission && admission.decisive().isOverload()) {
      return ofClient(cause, Problem.unavailable(BUSY.detail(), violated), BUSY.detail(), 1);
    }
    RefusalSettings own = definition == null ? RefusalSettings.DEFAULT : definition.refusal();
    if (own.message() != null || decision.reason() == Reason.COST) {
      String detail = Objects.requireNonNullElse(own.message(), neverPasses(decision));
      return ofClient(cause, Problem.exceeded(own.status(), detail, violated), detail, seconds);
    }
    Problem problem =
        Problem.exceeded(
            own.status(), TOO_MANY + " Retry-After says how many seconds to wait.", violated);
    return ofClient(cause, problem, TOO_MANY, seconds);
  }

  private static String neverPasses(Decision decision) {
    if (decision instanceof Admission admission
        && admission.decisiveCharge().lacksCredits(admission.decisive())) {
      return "The prepaid credits do not cover this request.";
    }
    return (decision.limit() == 0
            ? "The limit allows nothing"
            : "This request costs more than the limit ever allows")
        + ", so trying again will not help.";
  }

  private Refusal ofClient(
      RateLimitExceededException cause, Problem problem, String text, long seconds) {
    return new Refusal(
        cause, problem.status(), bodies.get(problem), text, seconds, cause.policies(), cause);
  }

  /**
   * The application's handler for refusals is not asked, since it would blame the client's limit.
   */
  private Refusal withoutPolicy(Throwable cause, Problem problem, long seconds) {
    return new Refusal(
        cause, problem.status(), bodies.get(problem), problem.detail(), seconds, List.of(), null);
  }
}
