package dev.slidegate.internal.policy;

import dev.slidegate.internal.budget.MemoryAccount;
import dev.slidegate.internal.disk.DataDirectory;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.memory.KeyJournal;
import dev.slidegate.internal.memory.MemoryStore;
import dev.slidegate.internal.table.LocalState;
import dev.slidegate.internal.table.RowJournal;
import dev.slidegate.internal.table.SharedState;
import dev.slidegate.internal.table.TableCopy;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.window.Mark;
import java.util.Set;

/** Makes the stores and tables of policies in memory, from what the data directory has kept. */
final class LocalStores {
  private static final Set<String> KEPT_TABLES =
      Set.of(Overrides.TABLE, Overrides.EARLIER_TABLE, ClosedKeys.TABLE);

  private final DataDirectory directory;
  private final LocalState state;

  LocalStores(DataDirectory directory) {
    this.directory = directory;
    this.state = new LocalState(directory, this::rows);
    directory.restore(
        (kind, owner) ->
            switch (kind) {
              case KeyJournal.KIND -> new KeyJournal(directory, owner);
              case RowJournal.KIND -> new RowJournal(directory, owner);
              default -> null;
            });
  }

  SharedState state() {
    return state;
  }

  /** Throws if the policy has a calendar rate whose counts could not last. */
  MemoryStore store(PolicySettings settings, MemoryAccount memory) {
    if (settings.mode() != Mode.OFF
        && (settings.limit().hasCalendar()
            || settings.tiers().asWritten().values().stream().anyMatch(Limit::hasCalendar))) {
      directory.require("Policy " + settings.name() + " counts by the calendar in memory");
    }
    long owner = owner(settings.name(), "");
    return new MemoryStore(
        settings.limit(),
        settings.storage().maxKeys(),
        memory,
        directory.time(),
        state.prints(),
        directory.isNone()
            ? null
            : directory.part(
                KeyJournal.KIND, owner, KeyJournal.class, () -> new KeyJournal(directory, owner)));
  }

  private TableCopy rows(String policy, String table) {
    long owner = owner(policy, table);
    return directory.isNone() || !KEPT_TABLES.contains(table)
        ? new TableCopy(directory.time())
        : directory
            .part(RowJournal.KIND, owner, RowJournal.class, () -> new RowJournal(directory, owner))
            .follow();
  }

  /** A policy that is spelt another way is the same one. */
  private static long owner(String policy, String table) {
    return Mark.id(Names.canonical(policy) + "/" + table);
  }
}
