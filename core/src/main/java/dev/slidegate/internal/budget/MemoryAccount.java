package dev.slidegate.internal.budget;

/** What one policy holds of the {@link MemoryBudget}. */
public interface MemoryAccount {
  /** For a policy with a {@code max-keys} of its own, which stands outside the budget. */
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

  /** Takes bytes that cannot be done without or, if negative, returns them. */
  void add(long bytes);

  long heldBytes();

  /** How many more bytes the policy could have now. */
  long freeBytes();
}
