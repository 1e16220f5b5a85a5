package dev.slidegate.internal.memory;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/*
 * A chained hash table whose entries are their own nodes. Changes hold the segment's monitor.
 * Look-ups need not, but one that races with a resize can miss, so only a miss under the monitor
 * means that the key is absent. A hit is always right, or a retired entry.
 */
final class Segment {
  private static final int MIN_CHAINS = 4;

  private volatile AtomicReferenceArray<@Nullable Entry> chains =
      new AtomicReferenceArray<>(MIN_CHAINS);
  private int size;
  private int cursor;

  @Nullable Entry find(long key) {
    AtomicReferenceArray<@Nullable Entry> heads = chains;
    Entry entry = heads.get(index(key, heads));
    while (entry != null && entry.key != key) {
      entry = entry.nextInChain;
    }
    return entry;
  }

  synchronized @Nullable Entry findSurely(long key) {
    return find(key);
  }

  synchronized void add(Entry entry) {
    if (++size > chains.length() / 2) {
      resize(chains.length() * 2);
    }
    push(entry, chains);
  }

  /** Removes a retired entry, and says whether it was still here. */
  synchronized boolean remove(Entry entry) {
    int index = index(entry.key, chains);
    Entry previous = null;
    for (Entry each = chains.get(index); each != null; each = each.nextInChain) {
      if (each == entry) {
        if (previous == null) {
          chains.set(index, entry.nextInChain);
        } else {
          previous.nextInChain = entry.nextInChain;
        }
        size--;
        return true;
      }
      previous = each;
    }
    return false;
  }

  /**
   * Removes the entries that a test retires, and reports each. The monitor is held for one removal
   * at a time, so new keys are not held up. A walk that races with a resize may skip or repeat an
   * entry.
   */
  void removeIf(Predicate<Entry> retires, Consumer<Entry> removed) {
    AtomicReferenceArray<@Nullable Entry> heads = chains;
    for (int index = 0; index < heads.length(); index++) {
      for (Entry entry = heads.get(index); entry != null; entry = entry.nextInChain) {
        if (retires.test(entry) && remove(entry)) {
          removed.accept(entry);
        }
      }
    }
    shrink();
  }

  /** Shows a visitor so many entries, from where the last walk ended, until it says false. */
  synchronized void walkOn(int entries, Predicate<Entry> visitor) {
    for (int left = Math.min(entries, size); left > 0; ) {
      cursor = (cursor + 1) & (chains.length() - 1);
      for (Entry entry = chains.get(cursor); entry != null; entry = entry.nextInChain, left--) {
        if (!visitor.test(entry)) {
          return;
        }
      }
    }
  }

  private synchronized void shrink() {
    if (chains.length() > MIN_CHAINS && size < chains.length() / 16) {
      resize(Math.max(MIN_CHAINS, Integer.highestOneBit(size) * 4));
    }
  }

  private void resize(int length) {
    AtomicReferenceArray<@Nullable Entry> resized = new AtomicReferenceArray<>(length);
    for (int index = 0; index < chains.length(); index++) {
      Entry entry = chains.get(index);
      while (entry != null) {
        Entry next = entry.nextInChain;
        push(entry, resized);
        entry = next;
      }
    }
    chains = resized;
  }

  private static void push(Entry entry, AtomicReferenceArray<@Nullable Entry> heads) {
    int index = index(entry.key, heads);
    entry.nextInChain = heads.get(index);
    heads.set(index, entry);
  }

  private static int index(long key, AtomicReferenceArray<@Nullable Entry> heads) {
    return (int) key & (heads.length() - 1);
  }

  /** All of its entries at one moment. */
  synchronized List<Entry> entries() {
    List<Entry> entries = new ArrayList<>(size);
    for (int index = 0; index < chains.length(); index++) {
      for (Entry entry = chains.get(index); entry != null; entry = entry.nextInChain) {
        entries.add(entry);
      }
    }
    return entries;
  }
}
