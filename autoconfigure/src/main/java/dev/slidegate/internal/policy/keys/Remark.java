package dev.slidegate.internal.policy.keys;

import org.jspecify.annotations.Nullable;

/** Why an override or a pause was made, and by whom. */
public record Remark(@Nullable String note, @Nullable String by) {
  public static final Remark NONE = new Remark(null, null);
}
