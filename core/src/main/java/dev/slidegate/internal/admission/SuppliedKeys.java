package dev.slidegate.internal.admission;

import dev.slidegate.internal.policy.LimitChoice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a policy's settings mean for a key that code or an operator supplies. */
public interface SuppliedKeys {
  /** Who wants to know a key's limit, which decides whether the current request has a say in it. */
  enum Asker {
    /** Code that spends the key's permits. */
    SPENDER,
    /** Code that reads its usage. */
    READER,
    OPERATOR
  }

  /** The text under which the filter would count this key. */
  String counted(String key);

  /** Every text under which requests with this key may have been counted. */
  List<String> countedAnywhere(String key);

  boolean areSecret();

  /** Whether the policy has {@code share-by}. */
  default boolean hasShares() {
    return false;
  }

  /** Whether {@link #choose} has nothing to choose. */
  boolean shareOneLimit();

  /**
   * Looks a key's limit up. Null if that needs the key's own request or a method's arguments, and
   * there are none.
   */
  @Nullable LimitChoice choose(String countedKey, Asker asker);
}
