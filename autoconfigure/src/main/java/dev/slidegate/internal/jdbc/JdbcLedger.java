package dev.slidegate.internal.jdbc;

import dev.slidegate.internal.fleet.KeyState;
import dev.slidegate.internal.fleet.Ledger;
import dev.slidegate.internal.text.KeyDigests;
import dev.slidegate.internal.text.SettingException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The history in {@code slidegate_usage} and the top-ups in {@code slidegate_top_ups}. A key's rows
 * change only while its own is locked.
 */
final class JdbcLedger implements Ledger {
  /** A longer key is cut, and ends in its digest. In UTF-8 this many characters fit the column. */
  private static final int MAX_NAME_LENGTH = 200;

  private static final int PAGE = 500;
  private static final List<String> KEY = List.of("policy", "name", "used_on");
  private static final List<String> SUMS = List.of("used", "from_credits", "overage");
  private static final LocalDate FIRST_DAY = LocalDate.of(1970, 1, 1).minusDays(1);
  private static final LocalDate LAST_DAY = LocalDate.of(9999, 12, 31);

  private final JdbcBackend database;
  private final Map<String, Integer> keptDays = new ConcurrentHashMap<>();

  JdbcLedger(JdbcBackend database) {
    this.database = database;
  }

  /** Adds to the days of some policies. */
  static void book(Transaction transaction, Map<Long, List<Day>> byPolicy) {
    Map<List<Object>, Used> sums = new LinkedHashMap<>();
    byPolicy.forEach(
        (policy, days) ->
            days.forEach(
                day ->
                    sums.merge(
                        List.of(policy, day.key(), day.usage().date()),
                        day.usage(),
                        (one, other) ->
                            new Used(
                                one.date(),
                                one.used() + other.used(),
                                one.fromCredits() + other.fromCredits(),
                                one.overage() + other.overage()))));
    List<List<Object>> rows = new ArrayList<>();
    sums.forEach(
        (key, sum) ->
            rows.add(
                List.of(
                    key.get(0),
                    name((String) key.get(1)),
                    sum.date(),
                    sum.used(),
                    sum.fromCredits(),
                    sum.overage())));
    if (!rows.isEmpty()) {
      transaction.write(transaction.dialect().upsert("slidegate_usage", KEY, SUMS, true, rows));
    }
  }

  @Override
  public void keep(String policy, int days) {
    keptDays.put(policy, days);
  }

  @Override
  public long topUp(String policy, String digest, String key, long amount, String id) {
    KeyRows.Id row = KeyRows.Id.of(database.policy(policy), digest, 0);
    return database.transact(
        transaction -> {
          List<Boolean> same =
              transaction.query(
                  Sql.of(
                      "SELECT name, amount FROM slidegate_top_ups WHERE policy = ? AND id = ?",
                      database.policy(policy),
                      utf8(id)),
                  earlier ->
                      Arrays.equals(earlier.getBytes(1), name(key))
                          && earlier.getLong(2) == amount);
          if (same.contains(false)) {
            throw new SettingException(
                "The id "
                    + SettingException.quote(id)
                    + " belongs to a top-up of another key or amount",
                "Give each top-up an id of its own.");
          }
          // Locked second, so that it holds any top-up that was found. One that was missed fails
          // the insert.
          KeyRows locked = new KeyRows(transaction, List.of(row));
          KeyState state =
              Objects.requireNonNull(
                  locked.state(row), "The stored state of the key cannot be read");
          long balance = state.topUp(same.isEmpty() ? amount : 0);
          if (same.isEmpty()) {
            locked.put(row, state, TimeUnit.DAYS.toMicros(1));
            locked.write();
            transaction.write(
                Sql.of(
                    "INSERT INTO slidegate_top_ups (policy, id, name, amount, balance, made) VALUES "
                        + Sql.rows(1, 6),
                    database.policy(policy),
                    utf8(id),
                    name(key),
                    amount,
                    balance,
                    locked.nowMicros()));
          }
          return balance;
        });
  }

  @Override
  public List<TopUp> topUps(String policy, String key, int most) {
    return database.transact(
        transaction ->
            transaction.query(
                Sql.of(
                    "SELECT id, amount, balance, made FROM slidegate_top_ups WHERE policy = ? AND name = ? ORDER BY made DESC LIMIT "
                        + most,
                    database.policy(policy),
                    name(key)),
                row ->
                    new TopUp(
                        new String(row.getBytes(1), StandardCharsets.UTF_8),
                        row.getLong(2),
                        row.getLong(3),
                        Instant.EPOCH.plus(row.getLong(4), ChronoUnit.MICROS))));
  }

  @Override
  public List<Day> days(
      String policy,
      @Nullable String key,
      LocalDate from,
      LocalDate to,
      @Nullable Day after,
      int most) {
    byte[] start = key != null ? name(key) : after == null ? new byte[0] : utf8(after.key());
    Sql query =
        Sql.of(
            "SELECT name, used_on, used, from_credits, overage FROM slidegate_usage WHERE policy = ? AND name "
                + (key == null ? ">=" : "=")
                + " ? AND (name > ? OR used_on > ?) AND used_on >= ? AND used_on <= ? AND used <> 0 ORDER BY policy, name, used_on LIMIT "
                + most,
            database.policy(policy),
            start,
            start,
            after == null ? FIRST_DAY : after.usage().date(),
            storable(from),
            storable(to));
    return database.transact(
        transaction ->
            transaction.query(
                query,
                row ->
                    new Day(
                        new String(row.getBytes(1), StandardCharsets.UTF_8),
                        new Used(
                            row.getObject(2, LocalDate.class),
                            row.getLong(3),
                            row.getLong(4),
                            row.getLong(5)))));
  }

  private static LocalDate storable(LocalDate day) {
    return day.isBefore(FIRST_DAY) ? FIRST_DAY : day.isAfter(LAST_DAY) ? LAST_DAY : day;
  }

  void clear(String policy) {
    database.transact(
        transaction -> {
          transaction.write(
              Sql.of("DELETE FROM slidegate_usage WHERE policy = ?", database.policy(policy)));
          transaction.write(
              Sql.of("DELETE FROM slidegate_top_ups WHERE policy = ?", database.policy(policy)));
          return true;
        });
  }

  /**
   * Deletes old days of the policies that still have a history. One day more is kept, for the
   * zones.
   */
  void tidy(long nowMicros) {
    LocalDate today =
        LocalDate.ofInstant(Instant.EPOCH.plus(nowMicros, ChronoUnit.MICROS), ZoneOffset.UTC);
    keptDays.forEach(
        (policy, days) -> {
          LocalDate oldest = today.minusDays(days + 1L);
          for (int found = PAGE; found == PAGE; ) {
            found =
                database.transact(
                    transaction -> {
                      List<Object> names =
                          transaction.query(
                              Sql.of(
                                  "SELECT name FROM slidegate_usage WHERE policy = ? AND used_on < ? LIMIT "
                                      + PAGE,
                                  database.policy(policy),
                                  oldest),
                              row -> row.getBytes(1));
                      if (!names.isEmpty()) {
                        transaction.write(
                            new Sql(
                                "DELETE FROM slidegate_usage WHERE policy = ? AND used_on < ? AND name IN "
                                    + Sql.rows(1, names.size()),
                                Stream.concat(
                                        Stream.of(database.policy(policy), oldest), names.stream())
                                    .toList()));
                      }
                      return names.size();
                    });
          }
        });
  }

  /** Bytes compare alike under every collation, and may hold any character. */
  private static byte[] name(String key) {
    return utf8(
        key.length() <= MAX_NAME_LENGTH
            ? key
            : key.substring(0, MAX_NAME_LENGTH) + "... #" + KeyDigests.of(key));
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
