package dev.slidegate.internal.policy;

import org.jspecify.annotations.Nullable;

/** Why an override or a pause was made, and by whom. */
public record AuditNote(@Nullable String note, @Nullable String by) {
  public static final AuditNote NONE = new AuditNote(null, null);
}
