package dev.slidegate.internal.fleet;

import dev.slidegate.DailyUsage;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a backend keeps for billing, beside each key's {@link KeyState}. Its methods block, and take
 * policies as the store spells them.
 */
public interface Ledger {
  /** One key's usage on one day or, where it is booked, what is added to that. */
  record Day(String key, Used usage) {}

  /** The names of its components are those of the JSON. */
  record Used(LocalDate date, long used, long fromCredits, long overage) implements DailyUsage {}

  /** A top-up as it was asked for, and the balance that it left. */
  record TopUp(String id, long amount, long balance, Instant at) {}

  /** Has days that are older than so many deleted from now on. */
  void keep(String policy, int days);

  /**
   * Returns the balance.
   *
   * @throws SettingException if the id has been used with another key or amount
   */
  long topUp(String policy, String digest, String key, long amount, String id);

  /** Newest first. */
  List<TopUp> topUps(String policy, String key, int most);

  /** The next days with any use, by key and date. A null key means all. */
  List<Day> days(
      String policy,
      @Nullable String key,
      LocalDate from,
      LocalDate to,
      @Nullable Day after,
      int most);
}
