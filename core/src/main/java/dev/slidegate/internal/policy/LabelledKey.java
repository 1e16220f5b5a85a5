package dev.slidegate.internal.policy;

import dev.slidegate.internal.text.KeyDigests;

/**
 * A key as it is counted, and as operators see it.
 *
 * @param key the counted text, or a {@linkplain KeyDigests stand-in} if only a label led here
 */
public record LabelledKey(String key, String label) {
  @Override
  public String toString() {
    return label;
  }
}
