package dev.slidegate.internal.policy;

import dev.slidegate.internal.limit.Limit;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A policy's limits by tier, found under any spelling of the tier's name. */
public final class Tiers {
  public static final Tiers NONE = new Tiers(Map.of());

  private final Map<String, Limit> asWritten;
  private final Map<String, Limit> byAnySpelling = new HashMap<>();

  public Tiers(Map<String, Limit> asWritten) {
    this.asWritten = Collections.unmodifiableMap(new LinkedHashMap<>(asWritten));
    asWritten.forEach((name, limit) -> byAnySpelling.put(anySpelling(name), limit));
  }

  public Map<String, Limit> asWritten() {
    return asWritten;
  }

  public @Nullable Limit find(String tier) {
    Limit limit = asWritten.get(tier);
    return limit != null ? limit : byAnySpelling.get(anySpelling(tier));
  }

  @Override
  public String toString() {
    return asWritten.toString();
  }

  /** PRO_PLUS is pro-plus, but pro+ is not pro. */
  private static String anySpelling(String tier) {
    return tier.toLowerCase(Locale.ROOT)
        .replace("-", "")
        .replace("_", "")
        .replace(".", "")
        .replace(" ", "");
  }
}
