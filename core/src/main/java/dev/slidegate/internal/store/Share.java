package dev.slidegate.internal.store;

/**
 * Whose part of a key's limit a call takes.
 *
 * @param secret whether operators must not see the name
 */
public record Share(String name, int weight, boolean secret) {
  public static final int MAX_WEIGHT = 100;

  public Share {
    if (weight < 1 || weight > MAX_WEIGHT) {
      throw new IllegalArgumentException(
          "A weight must be from 1 to " + MAX_WEIGHT + ", but is " + weight);
    }
  }

  /** Its bound while it does not flood. */
  public ShareBound bound() {
    return new ShareBound(weight, false);
  }

  /** The name may be a secret. */
  @Override
  public String toString() {
    return "a share of weight " + weight;
  }
}
