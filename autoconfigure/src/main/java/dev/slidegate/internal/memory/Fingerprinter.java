package dev.slidegate.internal.memory;

import dev.slidegate.internal.text.KeyDigests;
import java.util.Random;

/*
 * The table keeps 96 bits for a key and never its text, so every key costs the same, no secret
 * stays on the heap, and a look-up follows no pointer to compare characters.
 *
 * Two sums each add up the length and the characters, in pairs, each times a secret random
 * multiplier. That family is universal in its top 32 bits, which are all that is kept of the second:
 * whichever two keys a client picks, they match in both with a chance of about 2^-64, and would then
 * share a window, which is stricter and never looser. Unlike String.hashCode, it gives nobody a way
 * to aim at one chain or one overflow window.
 */
final class Fingerprinter {
  private static final int MAX_PLAIN_LENGTH = KeyDigests.MAX_PLAIN_LENGTH;
  private static final int BLOCK = 8;

  private final long[] multipliers;

  Fingerprinter(Random secret) {
    KeyDigests.prepare();
    this.multipliers = secret.longs(MAX_PLAIN_LENGTH + 2).toArray();
  }

  record Fingerprint(long high, int low) {
    /** What an overflow window has in place of a key. */
    static final Fingerprint OVERFLOW = new Fingerprint(0, 0);

    /** Spreads the sum's regular steps between similar keys over all bits. */
    long hash() {
      long mixed = (high ^ (high >>> 32)) * 0x9E3779B97F4A7C15L;
      return mixed ^ (mixed >>> 32);
    }
  }

  Fingerprint of(String anyKey) {
    long[] by = multipliers;
    String key = KeyDigests.shortened(anyKey);
    int length = key.length();
    long high = by[MAX_PLAIN_LENGTH] * (length + 1);
    long low = by[MAX_PLAIN_LENGTH + 1] * (length + 1);
    if (length < BLOCK) {
      for (int i = 0; i < length; i++) {
        high += by[2 * i] * key.charAt(i);
        low += by[2 * i + 1] * key.charAt(i);
      }
    } else {
      for (int i = 0; i < length; i += BLOCK) {
        int at = Math.min(i, length - BLOCK); // The last block overlaps the one before it.
        long a = pair(key, at);
        long b = pair(key, at + 2);
        long c = pair(key, at + 4);
        long d = pair(key, at + 6);
        high += by[i] * a + by[i + 1] * b + by[i + 2] * c + by[i + 3] * d;
        low += by[i + 4] * a + by[i + 5] * b + by[i + 6] * c + by[i + 7] * d;
      }
    }
    return new Fingerprint(high, (int) (low >>> Integer.SIZE));
  }

  private static long pair(String key, int at) {
    return key.charAt(at) | ((long) key.charAt(at + 1) << Character.SIZE);
  }
}
