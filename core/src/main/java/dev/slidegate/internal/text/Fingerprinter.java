package dev.slidegate.internal.text;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;

/*
 * The table keeps 64 bits for a key and never its text, so every key costs the same, no secret
 * stays on the heap, and a look-up follows no pointer to compare characters.
 *
 * Each half is the top of a sum of products of the length, the characters in pairs and secret random
 * numbers (Thorup's pair-multiply-shift). That family is universal: whichever two keys a client picks, they match in both
 * halves with a chance below 2^-62, and would then share a window, which is stricter and never
 * looser. Unlike String.hashCode, it gives nobody a way to aim at one chain or one overflow window.
 *
 * A data directory stores fingerprints, so this function is part of its format.
 */
public final class Fingerprinter {
  private static final int MAX_PLAIN_LENGTH = KeyDigests.MAX_PLAIN_LENGTH;
  private static final int BLOCK = 8;
  private static final int STAND_IN_LENGTH = KeyDigests.standIn("").length() + 2 * Long.BYTES;

  private final long[] multipliers;

  public Fingerprinter(byte[] secret) {
    KeyDigests.prepare();
    this.multipliers = new long[MAX_PLAIN_LENGTH + 2];
    MessageDigest sha = Digests.sha256();
    for (int index = 0; index < multipliers.length; index++) {
      sha.update((byte) index);
      multipliers[index] = ByteBuffer.wrap(sha.digest(secret)).getLong();
    }
  }

  /** Under a secret of its own. */
  public static Fingerprinter random() {
    byte[] secret = new byte[32];
    new SecureRandom().nextBytes(secret);
    return new Fingerprinter(secret);
  }

  /** A key's fingerprint as text. Its {@link KeyDigests#standIn} has that fingerprint too. */
  public String text(String key) {
    return HexFormat.of().toHexDigits(of(key));
  }

  public long of(String key) {
    int length = key.length();
    if (length > MAX_PLAIN_LENGTH) {
      return ~ofPlain(KeyDigests.ofChars(key));
    }
    return length == STAND_IN_LENGTH && KeyDigests.isStandIn(key)
        ? HexFormat.fromHexDigitsToLong(KeyDigests.of(key))
        : ofPlain(key);
  }

  private long ofPlain(String key) {
    long[] by = multipliers;
    int length = key.length();
    long high = by[MAX_PLAIN_LENGTH] * length;
    long low = by[MAX_PLAIN_LENGTH + 1] * length;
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
        high += (by[i] + a) * (by[i + 1] + b) + (by[i + 2] + c) * (by[i + 3] + d);
        low += (by[i + 4] + a) * (by[i + 5] + b) + (by[i + 6] + c) * (by[i + 7] + d);
      }
    }
    return spread((high & -1L << Integer.SIZE) | low >>> Integer.SIZE);
  }

  /** Spreads the sums' regular steps between similar keys over all bits, and loses none. */
  private static long spread(long sums) {
    long mixed = (sums ^ (sums >>> 32)) * 0x9E3779B97F4A7C15L;
    return mixed ^ (mixed >>> 32);
  }

  private static long pair(String key, int at) {
    return key.charAt(at) | ((long) key.charAt(at + 1) << Character.SIZE);
  }
}
