package dev.slidegate.internal.budget;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/*
 * slidegate.max-memory. Equal shares would waste most of it on idle policies, and first come, first
 * served would let one flood starve the rest. So a quarter is set aside in equal shares, and the
 * other three are open to all, of which a policy may hold up to three quarters of what the others
 * leave. A policy under a flood therefore stops while there is room for the next. Its own share is a
 * policy's even if others have overdrawn.
 *
 * Threads that reserve at the same moment can each pass the check, and overdraw by one step each.
 */
public final class MemoryBudget {
  private final long maxBytes;
  private final AtomicLong usedBytes = new AtomicLong();
  private final AtomicInteger accounts = new AtomicInteger();

  public MemoryBudget(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** A fifth of the heap. */
  public static long defaultBytes() {
    return Runtime.getRuntime().maxMemory() / 5;
  }

  public long maxBytes() {
    return maxBytes;
  }

  public long usedBytes() {
    return usedBytes.get();
  }

  public MemoryAccount newAccount() {
    accounts.incrementAndGet();
    return new Account();
  }

  private final class Account implements MemoryAccount {
    private final AtomicLong heldBytes = new AtomicLong();

    @Override
    public boolean tryReserve(long bytes) {
      if (bytes > freeBytes()) {
        return false;
      }
      add(bytes);
      return true;
    }

    @Override
    public void add(long bytes) {
      heldBytes.addAndGet(bytes);
      usedBytes.addAndGet(bytes);
    }

    @Override
    public long heldBytes() {
      return heldBytes.get();
    }

    @Override
    public long freeBytes() {
      long held = heldBytes.get();
      long leftByOthers = maxBytes - (usedBytes.get() - held);
      long setAside = maxBytes / 4;
      long most = Math.max(setAside / accounts.get(), (leftByOthers - setAside) / 4 * 3);
      return Math.max(0, most - held);
    }
  }
}
