package dev.slidegate.internal.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/*
 * A hash table of entries, probed in a line and at most half full. Changes hold the segment's monitor.
 * Look-ups need not, but one that races with a removal can miss, so only a miss under the monitor
 * means that the key is absent. A hit is always right, or a retired entry.
 *
 * Beside each entry stands a byte of its fingerprint. Those are few enough to stay in the cache, so
 * a look-up seldom has to fetch another key's entry.
 */
final class Segment {
  private static final int MIN_SLOTS = 4;
  private static final VarHandle ENTRIES = MethodHandles.arrayElementVarHandle(Entry[].class);

  /** Replaced together. A look-up that sees one of each misses at worst. */
  private volatile @Nullable Entry[] entries = new Entry[MIN_SLOTS];

  private volatile byte[] tags = new byte[MIN_SLOTS];
  private int size;
  private int cursor;

  @Nullable Entry find(long key) {
    @Nullable Entry[] all = entries;
    byte[] hints = tags;
    for (int index = (int) key; ; index++) {
      Entry entry = (Entry) ENTRIES.getAcquire(all, index & (all.length - 1));
      if (entry == null || (hints[index & (hints.length - 1)] == tag(key) && entry.key == key)) {
        return entry;
      }
    }
  }

  synchronized @Nullable Entry findSurely(long key) {
    return find(key);
  }

  synchronized void add(Entry entry) {
    if (++size > entries.length / 2) {
      resize(entries.length * 2);
    }
    insert(entry, entries, tags);
  }

  /** Removes a retired entry, and says whether it was still here. */
  synchronized boolean remove(Entry entry) {
    @Nullable Entry[] all = entries;
    int mask = all.length - 1;
    int hole = (int) entry.key & mask;
    for (; all[hole] != entry; hole = (hole + 1) & mask) {
      if (all[hole] == null) {
        return false;
      }
    }
    // Whoever had to step over the hole moves back into it.
    for (int index = (hole + 1) & mask; all[index] != null; index = (index + 1) & mask) {
      Entry later = Objects.requireNonNull(all[index]);
      if (((index - (int) later.key) & mask) >= ((index - hole) & mask)) {
        tags[hole] = tags[index];
        ENTRIES.setRelease(all, hole, later);
        hole = index;
      }
    }
    all[hole] = null;
    size--;
    return true;
  }

  /**
   * Removes the entries that a test retires, and reports each. The monitor is held for one removal
   * at a time, so new keys are not held up.
   */
  void removeIf(Predicate<Entry> retires, Consumer<Entry> removed) {
    for (Entry entry : entries()) {
      if (retires.test(entry) && remove(entry)) {
        removed.accept(entry);
      }
    }
    shrink();
  }

  /** All of its entries at one moment. */
  synchronized List<Entry> entries() {
    List<Entry> present = new ArrayList<>(size);
    for (Entry entry : entries) {
      if (entry != null) {
        present.add(entry);
      }
    }
    return present;
  }

  /** Shows a visitor so many entries, from where the last walk ended, until it says false. */
  synchronized void walkOn(int count, Predicate<Entry> visitor) {
    for (int left = Math.min(count, size); left > 0; ) {
      // An odd stride meets every slot. Removals from one after the other would crowd the rest.
      cursor = (cursor + 0x61C88647) & (entries.length - 1);
      Entry entry = entries[cursor];
      if (entry != null) {
        left = visitor.test(entry) ? left - 1 : 0;
      }
    }
  }

  private synchronized void shrink() {
    if (entries.length > MIN_SLOTS && size < entries.length / 16) {
      resize(Math.max(MIN_SLOTS, Integer.highestOneBit(size) * 4));
    }
  }

  private void resize(int length) {
    @Nullable Entry[] resized = new Entry[length];
    byte[] hints = new byte[length];
    entries().forEach(entry -> insert(entry, resized, hints));
    tags = hints;
    entries = resized;
  }

  private static void insert(Entry entry, @Nullable Entry[] all, byte[] hints) {
    int index = (int) entry.key & (all.length - 1);
    while (all[index] != null) {
      index = (index + 1) & (all.length - 1);
    }
    hints[index] = tag(entry.key);
    ENTRIES.setRelease(all, index, entry);
  }

  /** From bits that choose neither the segment nor the slot. */
  private static byte tag(long key) {
    return (byte) (key >>> Integer.SIZE);
  }
}
