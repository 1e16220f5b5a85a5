package dev.slidegate.internal.policy;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.store.Storage;
import dev.slidegate.internal.store.StoreKind;
import dev.slidegate.internal.waiting.WaitSettings;
import org.jspecify.annotations.Nullable;

/** A snapshot of a policy's checked settings, as far as they concern counting and waiting. */
public record PolicySettings(
    String name,
    AlgorithmSettings algorithm,
    Limit limit,
    Tiers tiers,
    Mode mode,
    WaitSettings waiting,
    Storage storage,
    PerKeySettings perKey) {

  /** A policy with nothing set but its limit. */
  public static PolicySettings plain(String name, String limitText, StoreKind store) {
    AlgorithmSettings algorithm = AlgorithmSettings.of(Algorithm.SLIDING_WINDOW);
    return new PolicySettings(
        name,
        algorithm,
        algorithm.limit(name, limitText),
        Tiers.NONE,
        Mode.ENFORCE,
        WaitSettings.DEFAULT,
        Storage.of(store),
        PerKeySettings.DEFAULT);
  }

  /** The limit of a tier, or the policy's own for a null or unlisted one. */
  public Limit limit(@Nullable String tier) {
    Limit listed = tier == null ? null : tiers.find(tier);
    return listed != null ? listed : limit;
  }

  public PolicySettings with(Limit newLimit, Mode newMode) {
    return new PolicySettings(name, algorithm, newLimit, tiers, newMode, waiting, storage, perKey);
  }

  public PolicySettings with(Tiers newTiers) {
    return new PolicySettings(name, algorithm, limit, newTiers, mode, waiting, storage, perKey);
  }
}
