package dev.slidegate.internal.budget;

/** The heap that objects take on a 64-bit JVM. */
public final class ObjectSizes {
  private static final int HEADER_BYTES = 12;
  private static final int ARRAY_HEADER_BYTES = 16;

  /** References are compressed on heaps below 32 GB, by every collector but ZGC. */
  public static final int REFERENCE_BYTES =
      System.getProperty("java.vm.compressedOopsMode") != null ? 4 : 8;

  private ObjectSizes() {}

  public static int of(int primitiveBytes, int references) {
    return (HEADER_BYTES + primitiveBytes + REFERENCE_BYTES * references + 7) & ~7;
  }

  public static long ofLongs(int length) {
    return ARRAY_HEADER_BYTES + (long) Long.BYTES * length;
  }

  public static long ofBytes(int length) {
    return (ARRAY_HEADER_BYTES + (long) length + 7) & ~7;
  }
}
