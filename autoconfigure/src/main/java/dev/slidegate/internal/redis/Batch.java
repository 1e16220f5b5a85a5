package dev.slidegate.internal.redis;

import dev.slidegate.internal.fleet.Action;
import dev.slidegate.internal.fleet.Operation;
import dev.slidegate.internal.fleet.Reply;
import dev.slidegate.internal.fleet.StoreClock;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.store.Reading;
import dev.slidegate.internal.store.ShareBound;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of {@code decide.lua}: it writes operations as the script reads them, and reads its
 * reply.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is allocated here, and filled whole.
final class Batch {
  private static final byte TAKE = 0;
  private static final byte PROBE = 1;
  private static final byte REFUND = 2;
  private static final byte RESET = 3;
  private static final byte CHARGE = 4;
  private static final byte WRITE_BACK = 5;
  private static final byte RELEASE = 6;
  private static final byte PREFETCH = 7;
  private static final byte CLAIM = 8;
  private static final byte RESET_WINDOW = 9;

  /** Where a part says what follows it, and its values. */
  private static final int FOLLOWS = 2;

  private static final byte NEXT_GROUP = 0;
  private static final byte SAME_OPERATION = 1;
  private static final byte SAME_GROUP = 2;

  private static final int HEAD_BYTES = 4 + 5 * Double.BYTES + Integer.BYTES;
  private static final int RATE_BYTES = 4 * Double.BYTES;
  private static final int BOUNDARIES = 5;
  private static final byte[] NOTHING = {};

  /** In place of a wait. */
  private static final double NO_MEMORY = -1;

  /** The script adds an argument's index to this, and a double holds the sum exactly. */
  private static final long SEEDS = 1L << 52;

  /** Longer waits are cut to this, which leaves room to add a time to one. */
  private static final double MAX_MICROS = 0x1p60 / 1000;

  private final RedisBackend redis;
  private final List<byte[]> keys = new ArrayList<>();
  private final List<byte[]> arguments = new ArrayList<>();
  private final List<Part> parts = new ArrayList<>();
  private final List<Operation> operations = new ArrayList<>();

  /** When a Redis key took permits, and in which of its generations. */
  private record Stamp(long micros, long generation) {
    static final Stamp NONE = new Stamp(0, 0);
  }

  private record Stamps(Stamp rolling, Stamp calendar) {}

  /**
   * What a part asks.
   *
   * @param needed the permits that must be free
   * @param detail a take's catch-up time, a prefetch's span, the permits ahead of a probe, when a
   *     refund was taken, how long a reset or a claim holds, when a write-back's policy was last
   *     reset, or which of the part's rates is reset
   */
  private record Ask(byte action, long cost, long needed, long detail, long generation) {}

  /**
   * Writes the groups.
   *
   * @param slots whether a call names keys of one slot. It is then routed by one of its own, since
   *     a slot that is moving refuses calls that name a missing key beside another. Elsewhere all
   *     of a key's calls have the same route, so that a proxy that ignores hash tags still finds
   *     their keys.
   */
  Batch(RedisBackend redis, List<List<Operation>> groups, boolean slots) {
    this.redis = redis;
    keys.add(NOTHING);
    for (List<Operation> group : groups) {
      for (Operation operation : group) {
        operations.add(operation);
        add(operation, redis.names(operation));
        arguments.get(arguments.size() - 1)[FOLLOWS] = SAME_GROUP;
      }
      arguments.get(arguments.size() - 1)[FOLLOWS] = NEXT_GROUP;
    }
    Operation first = operations.get(0);
    keys.set(
        0,
        slots || parts.get(0) == Part.NOTICES
            ? keys.get(1)
            : Client.bytes(redis.names(first).route(first.digest())));
    arguments.add(Client.bytes(Long.toString(ThreadLocalRandom.current().nextLong(SEEDS))));
  }

  byte[][] keys() {
    return keys.toArray(byte[][]::new);
  }

  byte[][] arguments() {
    return arguments.toArray(byte[][]::new);
  }

  private void add(Operation operation, KeyNames names) {
    Action action = operation.action();
    if (action instanceof Action.Take take) {
      UUID lease = take.lease();
      addRates(
          operation,
          names,
          take.refundable(),
          part ->
              new Ask(
                  TAKE,
                  take.cost(),
                  take.needed(),
                  part == Part.ROLLING ? take.catchUpNanos() / 1000 : 0,
                  0));
      addPlaces(operation, names, TAKE, lease == null ? List.of() : List.of(lease));
    } else if (action instanceof Action.Probe probe) {
      addRates(operation, names, false, part -> new Ask(PROBE, 0, probe.cost(), probe.ahead(), 0));
      addPlaces(operation, names, PROBE, List.of());
    } else if (action instanceof Action.Prefetch block) {
      addRates(
          operation,
          names,
          false,
          part -> new Ask(PREFETCH, block.permits(), block.cost(), block.spanNanos() / 1000, 0));
    } else if (action instanceof Action.Refund refund
        && refund.taken().stamp() instanceof Stamps stamps) {
      addRates(
          operation,
          names,
          refund.refundable(),
          part -> {
            Stamp stamp = part == Part.ROLLING ? stamps.rolling : stamps.calendar;
            return new Ask(REFUND, refund.permits(), 0, stamp.micros, stamp.generation);
          });
    } else if (action instanceof Action.Charge charge) {
      addRates(operation, names, true, part -> new Ask(CHARGE, charge.permits(), 0, 0, 0));
    } else if (action instanceof Action.WriteBack owed) {
      ByteBuffer ages = buffer(2 * Double.BYTES * owed.admissions().size());
      owed.admissions().forEach(each -> put(ages, each.ageNanos() / 1000, each.permits()));
      Stream.of(Part.ROLLING, Part.CALENDAR)
          .filter(part -> part.sizeIn(operation.limit()) > 0)
          .forEach(
              part ->
                  add(
                      operation,
                      names,
                      part,
                      new Ask(WRITE_BACK, 0, 0, owed.policyResetMicros(), 0),
                      names.resetTime(operation.digest()),
                      ages.array()));
    } else if (action instanceof Action.Renew renew) {
      addPlaces(operation, names, CHARGE, renew.leases());
    } else if (action instanceof Action.Release release) {
      addPlaces(operation, names, RELEASE, List.of(release.lease()));
    } else if (action instanceof Action.Reset reset) {
      (operation.part().equals(Operation.CLAIMS)
              ? Stream.of(Part.NOTICES)
              : Stream.of(Part.ROLLING, Part.CALENDAR))
          .forEach(
              part ->
                  add(
                      operation,
                      names,
                      part,
                      new Ask(RESET, 0, 0, reset.rememberNanos() / 1000, 0),
                      operation.part().isEmpty() ? names.resetTime(operation.digest()) : null,
                      NOTHING));
    } else if (action instanceof Action.ResetWindow reset) {
      Part own = reset.rate().kind().isCalendar() ? Part.CALENDAR : Part.ROLLING;
      int index =
          operation.limit().rates().stream()
              .filter(rate -> rate.kind().isCalendar() == (own == Part.CALENDAR))
              .toList()
              .indexOf(reset.rate());
      addRates(
          operation,
          names,
          false,
          part -> new Ask(part == own ? RESET_WINDOW : PROBE, 0, 0, part == own ? index : 0, 0));
    } else if (action instanceof Action.Claim claim) {
      add(
          operation,
          names,
          Part.NOTICES,
          new Ask(CLAIM, 0, 0, claim.durationNanos() / 1000, 0),
          null,
          Client.bytes(claim.name()));
    } else {
      throw new IllegalArgumentException("Redis cannot do " + action);
    }
  }

  private void addRates(
      Operation operation, KeyNames names, boolean refundable, Function<Part, Ask> ask) {
    Limit limit = operation.limit();
    if (Part.ROLLING.sizeIn(limit) > 0) {
      add(
          operation,
          names,
          Part.ROLLING,
          ask.apply(Part.ROLLING),
          refundable && limit.algorithm().isBucket() ? names.recent(operation) : null,
          NOTHING);
    }
    if (limit.hasCalendar()) {
      add(operation, names, Part.CALENDAR, ask.apply(Part.CALENDAR), null, NOTHING);
    }
  }

  private void addPlaces(Operation operation, KeyNames names, byte action, List<UUID> leases) {
    if (operation.limit().hasPlaces()) {
      ByteBuffer ids = buffer(2 * Long.BYTES * leases.size());
      leases.forEach(
          id -> ids.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits()));
      add(
          operation,
          names,
          Part.PLACES,
          new Ask(action, Math.min(1, leases.size()), action == TAKE ? 1 : 0, 0, 0),
          null,
          ids.array());
    }
  }

  private void add(
      Operation operation,
      KeyNames names,
      Part part,
      Ask ask,
      @Nullable String sideKey,
      byte[] rest) {
    Limit limit = operation.limit();
    ShareBound bound = operation.bound();
    int rateBytes =
        part.sizeIn(limit) * (RATE_BYTES + (part == Part.CALENDAR ? BOUNDARIES * Double.BYTES : 0));
    ByteBuffer bytes = buffer(HEAD_BYTES + rateBytes + rest.length);
    bytes
        .put(ask.action)
        .put((byte) DecidingScript.kind(part, limit.algorithm()))
        .put(SAME_OPERATION)
        .put((byte) (sideKey == null ? 0 : 1));
    // Leases are renewed in real time, so a test's clock has no say in them.
    bytes.putDouble(
        (double) (part == Part.PLACES ? StoreClock.OWN_MICROS : operation.clockMicros()));
    put(bytes, ask.cost, ask.needed);
    if (bound == null) {
      put(bytes, ask.detail, ask.generation);
    } else {
      // How far back the same part of the whole key stands, and the share's bound, negative for a
      // flood.
      put(
          bytes,
          parts.size() - parts.lastIndexOf(part),
          bound.floods() ? -bound.factor() : bound.factor());
    }
    bytes.putInt(rateBytes);
    if (part == Part.PLACES) {
      put(bytes, redis.lease().toNanos() / 1000, limit.places());
      put(bytes, limit.places(), 1);
    }
    for (int index = 0; index < limit.rateCount(); index++) {
      if (Part.of(limit.rate(index)) == part) {
        putRate(bytes, limit.rate(index), operation.clockMicros());
      }
    }
    parts.add(part);
    keys.add(Client.bytes(names.of(part, operation)));
    if (sideKey != null) {
      keys.add(Client.bytes(sideKey));
    }
    arguments.add(bytes.put(rest).array());
    if (ask.action != RESET && (part == Part.CALENDAR || part == Part.NOTICES)) {
      redis.noteLastingKey();
    }
  }

  /** A calendar rate has no slots, and says there whether its calendar is a guess. */
  private void putRate(ByteBuffer bytes, Rate rate, long clockMicros) {
    put(bytes, rate.windowNanos() / 1000, rate.count());
    put(bytes, rate.capacity(), rate.calendar().guessed() ? -1 : (rate.slotNanos() + 999) / 1000);
    if (rate.kind().isCalendar()) {
      long boundaryNanos =
          (clockMicros == StoreClock.OWN_MICROS ? redis.estimateNanos() : 1000 * clockMicros)
              - 2 * rate.windowNanos();
      for (int i = 0; i < BOUNDARIES; i++) {
        boundaryNanos = rate.calendar().boundaryAfter(rate.kind(), boundaryNanos);
        long boundaryMicros = boundaryNanos / 1000;
        bytes.putDouble((double) boundaryMicros);
      }
    }
  }

  List<Reply> read(byte[] bytes) {
    ByteBuffer reply = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    long serverMicros = (long) reply.getDouble(3 * Double.BYTES);
    redis.heard(serverMicros);
    List<Reply> replies = new ArrayList<>(operations.size());
    int from = 0;
    for (Operation operation : operations) {
      int to = from + 1;
      while (arguments.get(to - 1)[FOLLOWS] == SAME_OPERATION) {
        to++;
      }
      replies.add(read(operation, parts.subList(from, to), reply, serverMicros));
      from = to;
    }
    return replies;
  }

  private static Reply read(
      Operation operation, List<Part> parts, ByteBuffer reply, long serverMicros) {
    Limit limit = operation.limit();
    Reading[] readings = new Reading[limit.rateCount()];
    Stamp rolling = Stamp.NONE;
    Stamp calendar = Stamp.NONE;
    double waitMicros = 0;
    double trouble = 0;
    long placesHeld = 0;
    long granted = 0;
    boolean taken = false;
    for (Part part : parts) {
      double ownWait = reply.getDouble();
      trouble = Math.min(trouble, ownWait);
      waitMicros = part == Part.PLACES ? waitMicros : Math.max(waitMicros, ownWait);
      Stamp stamp = new Stamp((long) reply.getDouble(), (long) reply.getDouble());
      taken = stamp.micros >= 0;
      rolling = part == Part.ROLLING ? stamp : rolling;
      calendar = part == Part.CALENDAR ? stamp : calendar;
      reply.getDouble();
      granted = (long) reply.getDouble();
      placesHeld = part == Part.PLACES ? reading(reply).used() : placesHeld;
      for (int index = 0; index < readings.length; index++) {
        if (Part.of(limit.rate(index)) == part) {
          readings[index] = reading(reply);
        }
      }
    }
    if (trouble < 0) {
      return Reply.undecided(
          limit,
          trouble == NO_MEMORY
              ? "Redis is out of memory (OOM), so policy %s decides new keys by its on-store-failure. Raise maxmemory."
              : "Redis holds something else under the name of a key of policy %s, which decides that key by its on-store-failure. Reset the key.");
    }
    return new Reply(
        limit,
        taken ? new Stamps(rolling, calendar) : null,
        nanos(waitMicros),
        List.of(readings),
        placesHeld,
        granted,
        operation.clockMicros() == StoreClock.OWN_MICROS ? serverMicros : operation.clockMicros(),
        null,
        null);
  }

  /** The replies if nothing was done, and Redis as a whole is not at fault. */
  List<Reply> undecided(String trouble) {
    return operations.stream()
        .map(operation -> Reply.undecided(operation.limit(), trouble))
        .toList();
  }

  private static Reading reading(ByteBuffer reply) {
    return new Reading(
        (long) reply.getDouble(),
        nanos(reply.getDouble()),
        (long) reply.getDouble(),
        nanos(reply.getDouble()));
  }

  private static long nanos(double micros) {
    long whole = (long) Math.min(micros, MAX_MICROS);
    return whole * 1000;
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static void put(ByteBuffer bytes, long first, long second) {
    bytes.putDouble((double) first).putDouble((double) second);
  }
}
