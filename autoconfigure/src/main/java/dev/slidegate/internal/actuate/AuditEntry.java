package dev.slidegate.internal.actuate;

import dev.slidegate.internal.policy.Policy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One write in the endpoint's JSON. */
record AuditEntry(
    String at, @Nullable String by, String what, @Nullable String note, String result) {
  /** Newest first. */
  static List<AuditEntry> of(Policy policy) {
    return policy.audit().entries().stream()
        .map(
            each ->
                new AuditEntry(
                    KeyListing.format(each.at()),
                    each.by(),
                    each.what(),
                    each.note(),
                    each.result()))
        .toList();
  }
}
