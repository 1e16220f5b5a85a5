package dev.slidegate.internal.budget;

/** What one policy holds of the {@link MemoryBudget}. */
public interface MemoryAccount {
  /** For windows that are on the heap only while a shared store decides on them. */
  MemoryAccount UNBOUNDED =
      new MemoryAccount() {
        @Override
        public boolean tryReserve(long bytes) {
          return true;
        }

        @Override
        public void add(long bytes) {}

        @Override
        public long heldBytes() {
          return 0;
        }

        @Override
        public long freeBytes() {
          return Long.MAX_VALUE;
        }
      };

  /** Takes bytes if the policy may have them. */
  boolean tryReserve(long bytes);

  /** Takes bytes for what is only good to know, which leaves half of the account to the keys. */
  default boolean trySpare(long bytes) {
    return freeBytes() > heldBytes() && tryReserve(bytes);
  }

  /** Takes bytes that cannot be done without or, if negative, returns them. */
  void add(long bytes);

  long heldBytes();

  /** How many more bytes the policy could have now. */
  long freeBytes();
}
