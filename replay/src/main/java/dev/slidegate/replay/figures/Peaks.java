package dev.slidegate.replay.figures;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntIntHashMap;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/*
 * The most requests that each key made in any span of some lengths. A span is half open, as a window
 * is: two requests that are exactly one span apart do not share one.
 *
 * All requests stand in one journal, with the passing of time between them. Each span has a reader
 * that trails by its length and takes requests out of their keys' counts again. So a request costs
 * the same whatever the traffic, and four bytes until the last reader has passed it.
 */
public final class Peaks {
  private static final int MAX_CHUNK = 8192;

  /** Entries of 0 or more are keys' indexes. A negative one says how many milliseconds passed. */
  private static final class Chunk {
    final int[] entries;
    int size;
    @Nullable Chunk next;

    Chunk(int capacity) {
      entries = new int[capacity];
    }
  }

  private static final class Reader {
    final long spanMillis;
    Chunk chunk;
    int position;
    long atMillis;

    Reader(long spanMillis, Chunk chunk) {
      this.spanMillis = spanMillis;
      this.chunk = chunk;
    }
  }

  private final Reader[] readers;
  private final IntIntHashMap indexes = new IntIntHashMap();
  private final IntArrayList keyIds = new IntArrayList();

  /** For each key and span, side by side: the present count, and the peak. */
  private int[] counts = new int[0];

  private Chunk last = new Chunk(16);
  private long nowMillis;

  Peaks(long... spansMillis) {
    readers = new Reader[spansMillis.length];
    Arrays.setAll(readers, span -> new Reader(spansMillis[span], last));
  }

  void add(int keyId, long epochMillis) {
    if (keyIds.isEmpty()) {
      nowMillis = epochMillis;
      for (Reader reader : readers) {
        reader.atMillis = epochMillis;
      }
    } else if (epochMillis > nowMillis) {
      advanceTo(epochMillis);
    }
    int index = indexOf(keyId);
    append(index);
    for (int span = 0; span < readers.length; span++) {
      int cell = cell(index, span);
      counts[cell + 1] = Math.max(counts[cell + 1], ++counts[cell]);
    }
  }

  private int indexOf(int keyId) {
    int slot = indexes.indexOf(keyId);
    if (indexes.indexExists(slot)) {
      return indexes.indexGet(slot);
    }
    int index = keyIds.size();
    indexes.indexInsert(slot, keyId, index);
    keyIds.add(keyId);
    if (cell(index + 1, 0) > counts.length) {
      counts = Arrays.copyOf(counts, cell(index + index / 2 + 1, 0));
    }
    return index;
  }

  private int cell(int index, int span) {
    return (index * readers.length + span) * 2;
  }

  private void advanceTo(long epochMillis) {
    while (nowMillis < epochMillis) {
      int step = (int) Math.min(Integer.MAX_VALUE, epochMillis - nowMillis);
      append(-step);
      nowMillis += step;
    }
    for (int span = 0; span < readers.length; span++) {
      Reader reader = readers[span];
      while (reader.atMillis <= nowMillis - reader.spanMillis) {
        Chunk next = reader.chunk.next;
        if (reader.position == reader.chunk.size && next != null) {
          reader.chunk = next;
          reader.position = 0;
        }
        int entry = reader.chunk.entries[reader.position++];
        if (entry < 0) {
          reader.atMillis -= entry;
        } else {
          counts[cell(entry, span)]--;
        }
      }
    }
  }

  private void append(int entry) {
    if (last.size == last.entries.length) {
      Chunk chunk = new Chunk(Math.min(MAX_CHUNK, last.size * 2));
      last.next = chunk;
      last = chunk;
    }
    last.entries[last.size++] = entry;
  }

  public int keys() {
    return keyIds.size();
  }

  int keyId(int index) {
    return keyIds.get(index);
  }

  int peak(int index, int span) {
    return counts[cell(index, span) + 1];
  }

  /** All keys' peaks in the span at this place among those given. */
  public Spread spread(int span) {
    int[] peaks = new int[keys()];
    Arrays.setAll(peaks, index -> peak(index, span));
    return new Spread(peaks);
  }
}
