package dev.slidegate.internal.disk;

import dev.slidegate.TimeSource;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.internal.time.Clocks;
import dev.slidegate.internal.time.Daemons;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/*
 * What policies in memory keep beyond the process. The heap stays the truth, and the directory
 * follows it: each change is a record in a log, or a new value in a record's tally.
 *
 * An embedded database or key-value store would make a system call for each decision, or else lose
 * the latest ones to a kill; most are also native code or bring a JDBC driver. Nothing is ever looked
 * up here, so none of their indexes is needed.
 *
 * A write never fails a call. After one that did not reach the log no more are tried, until there is
 * room to write everything anew. Tallies go on meanwhile, since they need no room.
 */
public final class DataDirectory implements Sink, AutoCloseable {
  private static final System.Logger LOG = System.getLogger(DataDirectory.class.getName());
  private static final String REMEDIES =
      "Keep the policy in a shared store (store: redis or store: jdbc), or set slidegate.data-directory"
          + " to a directory of this instance's own on a volume, or set it to none to start afresh each time.";

  private final @Nullable Folder folder;
  private final @Nullable String obstacle;
  private final @Nullable StoredLog found;
  private final byte[] secret;
  private final TimeSource time;
  private final Map<Name, Part> parts = new ConcurrentHashMap<>();
  private final AtomicBoolean warned = new AtomicBoolean();
  private final Object tidying = new Object();

  /** One thread each to force, to compact and to make files, so that none holds up another. */
  private final ScheduledThreadPoolExecutor threads =
      new ScheduledThreadPoolExecutor(
          3, Daemons.named("disk"), new ThreadPoolExecutor.DiscardPolicy());

  private volatile @Nullable Log log;
  private volatile @Nullable Compactor compactor;
  private volatile @Nullable String error;

  /** Whether the log lacks a change. */
  private volatile boolean behind;

  private volatile boolean closed;

  private record Name(char kind, long owner) {}

  /** Makes the part that records of a kind belong to, or gives null for an unknown kind. */
  public interface Parts {
    @Nullable Part create(char kind, long owner);
  }

  private DataDirectory(
      @Nullable Folder folder,
      @Nullable String obstacle,
      @Nullable StoredLog found,
      TimeSource time) {
    this.folder = folder;
    this.obstacle = obstacle;
    this.found = found;
    this.secret = found == null ? newSecret() : found.header().secret();
    this.time =
        Clocks.monotonic(found == null ? time : Clocks.notBefore(time, found.latestNanos()));
  }

  /** Keeps nothing, and that is as intended. */
  public static DataDirectory none(TimeSource time) {
    return new DataDirectory(null, null, null, time);
  }

  /** Keeps nothing, for a reason that is given as a clause. */
  public static DataDirectory unusable(String obstacle, TimeSource time) {
    return new DataDirectory(null, obstacle, null, time);
  }

  /**
   * Takes and checks the directory if it has been used, and otherwise leaves the disk alone.
   *
   * @throws SettingException if it is damaged, or of a newer format
   */
  public static DataDirectory at(Path path, TimeSource time) {
    Folder folder = new Folder(path.toAbsolutePath().normalize());
    try {
      if (!folder.isInUse()) {
        return new DataDirectory(folder, null, null, time);
      }
      folder.take();
      return new DataDirectory(folder, null, StoredLog.check(folder), time);
    } catch (IOException e) {
      release(folder);
      DataDirectory unusable = unusable(cannotWrite(folder, e), time);
      unusable.warnOnce();
      return unusable;
    } catch (RuntimeException e) {
      release(folder);
      throw e;
    }
  }

  private static byte[] newSecret() {
    byte[] secret = new byte[Header.SECRET_BYTES];
    new SecureRandom().nextBytes(secret);
    return secret;
  }

  /** Hands each stored record to its part. Call it once, before anything is written. */
  public void restore(Parts known) {
    if (folder == null || found == null) {
      return;
    }
    try {
      found.replay(
          folder,
          record -> {
            if (record.kind() != Log.TIME) {
              Part part =
                  parts.computeIfAbsent(
                      new Name(record.kind(), record.owner()),
                      name -> known.create(name.kind, name.owner));
              if (part == null) {
                throw new IOException("Its kind is unknown");
              }
              part.restore(record);
            }
          });
      begin(folder, found);
    } catch (IOException e) {
      release(folder);
      throw new SettingException(
          "Slidegate cannot start, since " + cannotWrite(folder, e), REMEDIES);
    } catch (RuntimeException e) {
      release(folder);
      throw e;
    }
  }

  /** The part that was restored under these names, or else a new one, which is kept from now on. */
  public <P extends Part> P part(char kind, long owner, Class<P> type, Supplier<P> fresh) {
    return type.cast(parts.computeIfAbsent(new Name(kind, owner), unused -> fresh.get()));
  }

  /** The application's clock. The default one goes on from the directory's if it is behind that. */
  public TimeSource time() {
    return time;
  }

  /** The same for as long as the directory lasts. */
  public byte[] secret() {
    return secret;
  }

  /** Whether it is meant to keep nothing. */
  public boolean isNone() {
    return folder == null && obstacle == null;
  }

  /** Whether all that has been written so far will outlive the process. */
  public boolean isKeeping() {
    return log != null && error == null;
  }

  /** A sentence for operators while writing fails, and otherwise null. */
  public @Nullable String error() {
    return error;
  }

  /**
   * Makes the directory now.
   *
   * @param need who needs it, as the start of a sentence
   * @throws SettingException if nothing could be kept
   */
  public void require(String need) {
    String why = obstacle;
    try {
      if (folder != null) {
        open(folder);
      }
    } catch (IOException e) {
      why = cannotWrite(Objects.requireNonNull(folder), e);
    }
    if (why != null) {
      throw new SettingException(
          need + ", and a restart would forget what was used, since " + why, REMEDIES);
    }
  }

  /** Whether a record is worth making. */
  public boolean takesRecords() {
    if (obstacle != null) {
      warnOnce();
    }
    return folder != null && !behind && !closed;
  }

  private void warnOnce() {
    if (!warned.get() && !warned.getAndSet(true)) {
      LOG.log(
          Level.WARNING,
          "A restart will forget long counts, overrides, pauses and bans in memory, since "
              + obstacle
              + ". "
              + REMEDIES);
    }
  }

  @Override
  public long write(Draft record) {
    try {
      return folder != null && takesRecords() ? open(folder).append(record) : NOWHERE;
    } catch (IOException e) {
      fail(e);
      return NOWHERE;
    }
  }

  /** Changes a tally in its owner's latest record. */
  public void setTally(long address, long value) {
    Log open = log;
    if (open != null) {
      open.setTally(address, value);
    }
  }

  private Log open(Folder folder) throws IOException {
    Log open = log;
    return open != null ? open : create(folder);
  }

  private synchronized Log create(Folder folder) throws IOException {
    Log open = log;
    if (open != null) {
      return open;
    }
    try {
      refuseIfUsed(folder);
      folder.take();
      refuseIfUsed(folder);
      StoredLog empty = StoredLog.empty(secret);
      empty.header().write(folder.header());
      return begin(folder, empty);
    } catch (IOException e) {
      release(folder);
      throw e;
    }
  }

  /** Its keys have been fingerprinted under another secret than this instance's. */
  private void refuseIfUsed(Folder folder) throws IOException {
    if (closed || folder.isInUse()) {
      throw new IOException("another process has taken it");
    }
  }

  private synchronized Log begin(Folder folder, StoredLog stored) throws IOException {
    Log open = new Log(folder, stored, time, () -> threads.execute(this::prepare));
    compactor = new Compactor(folder, parts.values(), time, open.usedBytes());
    log = open;
    startThreads();
    LOG.log(Level.INFO, "Slidegate keeps long counts, overrides, pauses and bans in " + folder);
    return open;
  }

  private synchronized void startThreads() {
    if (threads.getTaskCount() == 0) {
      var unused = threads.scheduleAtFixedRate(this::force, 500, 500, TimeUnit.MILLISECONDS);
      var unusedToo = threads.scheduleWithFixedDelay(this::tidy, 1, 1, TimeUnit.SECONDS);
    }
  }

  private void prepare() {
    try {
      Log open = log;
      if (open != null) {
        open.prepare();
      }
    } catch (IOException e) {
      // Whoever needs the file tries again, and reports it.
    }
  }

  /** Twice a second, so that a change is on the disk within one although forcing takes time. */
  void force() {
    Log open = log;
    try {
      if (open != null) {
        Objects.requireNonNull(folder).checkStillThere();
        open.force();
      }
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  /** Compacts the log if that is due, or catches up. */
  void tidy() {
    synchronized (tidying) {
      try {
        Log open = open(Objects.requireNonNull(folder));
        folder.checkStillThere();
        Compactor rewriter = Objects.requireNonNull(compactor);
        if ((behind || rewriter.isDue(open)) && rewriter.fits(open)) {
          int firstFile = open.beginFile(0);
          behind = false;
          rewriter.rewrite(open, firstFile);
          noteCaughtUp();
        }
      } catch (IOException | RuntimeException e) {
        fail(e);
      }
    }
  }

  private synchronized void noteCaughtUp() {
    if (!behind && error != null) {
      error = null;
      LOG.log(Level.INFO, "The data directory " + folder + " has caught up.");
    }
  }

  private synchronized void fail(Exception cause) {
    behind = true;
    if (error == null && !closed) {
      error =
          "A restart would forget recent counts, overrides, pauses and bans, since "
              + cannotWrite(Objects.requireNonNull(folder), cause)
              + ".";
      LOG.log(
          Level.ERROR, error + " Limits still hold, and writing catches up once it can.", cause);
      startThreads();
    }
  }

  private static String cannotWrite(Folder folder, Exception failure) {
    Throwable cause =
        failure instanceof UncheckedIOException unchecked ? unchecked.getCause() : failure;
    // Without a reason, its message is only a path.
    boolean terse = cause instanceof FileSystemException named && named.getReason() == null;
    return "the data directory "
        + folder
        + " cannot be written ("
        + (terse || cause == null ? cause : cause.getMessage())
        + ")";
  }

  private static void release(Folder folder) {
    try {
      folder.close();
    } catch (IOException e) {
      LOG.log(Level.WARNING, "Could not release the data directory " + folder, e);
    }
  }

  @Override
  public void close() {
    if (closed || folder == null) {
      return;
    }
    if (behind) {
      tidy();
    }
    synchronized (this) {
      closed = true;
    }
    threads.shutdown();
    Optional.ofNullable(compactor).ifPresent(Compactor::stop);
    Log open = log;
    log = null;
    boolean interrupted = Thread.interrupted();
    try {
      if (threads.awaitTermination(10, TimeUnit.SECONDS) && open != null) {
        open.close();
      }
    } catch (IOException | UncheckedIOException e) {
      LOG.log(Level.ERROR, "The latest changes may be lost, since " + cannotWrite(folder, e), e);
    } catch (InterruptedException e) {
      interrupted = true;
    } finally {
      release(folder);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
