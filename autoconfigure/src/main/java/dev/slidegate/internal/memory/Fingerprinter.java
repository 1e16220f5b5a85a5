package dev.slidegate.internal.memory;

import dev.slidegate.internal.window.Digests;
import java.nio.ByteBuffer;
import java.util.Random;

/*
 * The table keeps 128 bits for a key and never its text, so every key costs the same, no secret
 * stays on the heap, and a look-up follows no pointer to compare characters.
 *
 * Each half is the sum of the characters times secret random multipliers, one for each position.
 * That family is universal: whichever two keys a client picks, they match in both halves with a
 * chance below 2^-94, and would then share a window, which is stricter and never looser. Unlike
 * String.hashCode, it gives nobody a way to aim at one chain or one overflow window.
 */
final class Fingerprinter {
  private static final int MAX_PLAIN_LENGTH = 128;

  private final long[] multipliers;

  Fingerprinter(Random secret) {
    this.multipliers = secret.longs(2 * MAX_PLAIN_LENGTH + 2).toArray();
  }

  record Fingerprint(long high, long low) {
    /** Spreads the sum's regular steps between similar keys over all bits. */
    long hash() {
      long mixed = (high ^ (high >>> 32)) * 0x9E3779B97F4A7C15L;
      return mixed ^ (mixed >>> 32);
    }
  }

  Fingerprint of(String key) {
    long high = 0;
    long low = 0;
    if (key.length() > MAX_PLAIN_LENGTH) {
      ByteBuffer digest = digest(key);
      high = digest.getLong();
      low = digest.getLong();
    } else {
      for (int i = 0; i < key.length(); i++) {
        long character = key.charAt(i) + 1L; // So that a trailing NUL counts.
        high += multipliers[2 * i] * character;
        low += multipliers[2 * i + 1] * character;
      }
    }
    return new Fingerprint(high, low);
  }

  private ByteBuffer digest(String key) {
    ByteBuffer seeded = ByteBuffer.allocate(2 * Long.BYTES + Character.BYTES * key.length());
    seeded
        .putLong(multipliers[2 * MAX_PLAIN_LENGTH])
        .putLong(multipliers[2 * MAX_PLAIN_LENGTH + 1]);
    seeded.asCharBuffer().put(key);
    return ByteBuffer.wrap(Digests.sha256().digest(seeded.array()));
  }
}
