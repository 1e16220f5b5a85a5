package dev.slidegate;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Limits calls to a bean's method, by a policy from the configuration or by an inline limit.
 *
 * <pre>
 * &#64;RateLimited("search")
 * &#64;RateLimited(limit = "5/1m", key = "ip")
 * &#64;RateLimited(value = "export", key = "#tenant", cost = "#rows", fallback = "queued")
 * </pre>
 *
 * <p>It works on methods, classes and interfaces, and inside composed annotations. A method's
 * annotations replace those of its class. Several on one method pass or refuse a call together.
 * Every attribute may hold {@code ${...}} placeholders.
 *
 * <p>A refused call throws {@link RateLimitExceededException}, which an HTTP client sees as a 429.
 * A method that returns a {@code CompletionStage}, {@code Mono} or {@code Flux} fails through its
 * result instead. The limit is applied by a proxy, outside transactions, caches and circuit
 * breakers, so a call from within the same bean is not limited.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@Repeatable(RateLimited.List.class)
public @interface RateLimited {

  /**
   * The name of a policy under {@code slidegate.policies}, whose count is shared by all who name
   * it. Set either this or {@link #limit()}.
   */
  String value() default "";

  /** Rates such as {@code "10/1s, 1000/1d"}, which give the method a policy of its own. */
  String limit() default "";

  /**
   * The name of an inline limit's policy, by default {@code Class.method}. On a class it stands in
   * for the {@code Class} part.
   */
  String name() default "";

  /**
   * Who is counted, in place of the policy's key: {@code global}, {@code ip}, {@code principal},
   * {@code path}, {@code path:<variable>}, {@code header:<name>}, {@code param:<name>}, several of
   * these joined with {@code +}, or an expression such as {@code "#tenant"}.
   */
  String key() default "";

  /**
   * Who shares the key's limit fairly, in place of the policy's {@code share-by}. It has the forms
   * of {@link #key()}.
   */
  String shareBy() default "";

  /** The permits a call takes, in place of the policy's cost: a whole number or an expression. */
  String cost() default "";

  /**
   * An expression for what the call really cost, in place of the policy's {@code final-cost}, such
   * as {@code "#result.tokens"}. {@link #cost()} is then the estimate, which a call keeps if it
   * fails, is cancelled or gives null.
   */
  String finalCost() default "";

  /** An expression that skips the limit when false, in place of the policy's condition. */
  String condition() default "";

  /**
   * A method of the same bean that answers a refused call. It has the same parameters, and may add
   * a {@link RateLimitExceededException} as its last.
   */
  String fallback() default "";

  /** Holds repeated annotations. The compiler writes it for you. */
  @Documented
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.METHOD, ElementType.TYPE})
  @interface List {
    /** The annotations, in the order written. */
    RateLimited[] value();
  }
}
