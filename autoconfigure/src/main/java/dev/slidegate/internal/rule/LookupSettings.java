package dev.slidegate.internal.rule;

import dev.slidegate.internal.key.KeyForm;
import dev.slidegate.internal.text.Setting;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings by which a key's limit is looked up, as written. Null means the default. */
public record LookupSettings(
    @Nullable Setting limitFrom,
    @Nullable Setting tier,
    @Nullable Setting zone,
    @Nullable Setting billingDay) {
  public static final LookupSettings NONE = new LookupSettings(null, null, null, null);

  /** Those that are set. */
  public Stream<Setting> settings() {
    return Stream.of(limitFrom, tier, zone, billingDay).flatMap(Stream::ofNullable);
  }

  /** Whether keys can have more different limits than the configuration lists. */
  public boolean givesOwnLimits() {
    return limitFrom != null
        || Stream.of(zone, billingDay)
            .anyMatch(each -> each != null && KeyForm.isExpression(each.text()));
  }
}
