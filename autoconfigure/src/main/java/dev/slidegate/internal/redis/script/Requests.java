package dev.slidegate.internal.redis.script;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.limit.AlgorithmSettings;
import dev.slidegate.internal.limit.Limit;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.redis.link.Command;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes one policy's requests in the form that {@code decide.lua} reads. Keys are given as
 * digests.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is allocated here, and filled whole.
public final class Requests {
  private static final byte TAKE = 0;
  private static final byte PROBE = 1;
  private static final byte REFUND = 2;
  private static final byte RESET = 3;
  private static final byte CHARGE = 4;
  private static final byte WRITE_BACK = 5;
  private static final byte RELEASE = 6;
  private static final byte PREFETCH = 7;

  private static final int HEAD_BYTES = 4 + 5 * Double.BYTES + Integer.BYTES;
  private static final int RATE_BYTES = 4 * Double.BYTES;
  private static final int BOUNDARIES = 5;
  private static final byte[] NOTHING = {};

  private final KeyNames names;
  private final ScriptClock clock;
  private final long leaseMicros;
  private final Limit none;
  private final LongAccumulator longestNanos = new LongAccumulator(Math::max, 0);

  /**
   * What a part asks.
   *
   * @param needed the permits that must be free
   * @param detail a take's catch-up time, a prefetch's span, the permits ahead of a probe, when a
   *     refund was taken, how long a reset is remembered, or when a write-back's policy was last
   *     reset
   */
  private record Ask(byte action, long cost, long needed, long detail, long generation) {}

  public Requests(KeyNames names, Limit configured, ScriptClock clock, Duration lease) {
    this.names = names;
    this.clock = clock;
    this.leaseMicros = lease.toNanos() / 1000;
    this.none =
        AlgorithmSettings.of(configured.algorithm()).limit(configured.policy(), "unlimited");
    configured.withoutPlaces().rates().forEach(rate -> longestNanos.accumulate(reachNanos(rate)));
  }

  /** One take under each kind of window, on keys of no policy that are gone a moment later. */
  public static Command trial(String prefix, ScriptClock clock, String hashTag) {
    List<Request> takes = new ArrayList<>();
    for (Algorithm algorithm : Algorithm.values()) {
      Limit ample = AlgorithmSettings.of(algorithm).limit("", "100000/1ms");
      Requests requests =
          new Requests(new KeyNames(prefix, "", algorithm), ample, clock, Duration.ZERO);
      Request request = requests.take(hashTag, ample, 1, 1, 0, false, null);
      // A calendar part that asks nothing brings the server's time.
      requests.add(
          request,
          Part.CALENDAR,
          hashTag,
          requests.none,
          new Ask(PROBE, 0, 0, 0, 0),
          null,
          NOTHING);
      takes.add(request);
    }
    return Request.together(takes);
  }

  /**
   * Takes a cost if every part has room.
   *
   * @param recorded whether a bucket keeps the record that makes a later refund whole
   * @param lease the id of the place to hold, or null if the call only needs a free one
   */
  public Request take(
      String digest,
      Limit limit,
      long cost,
      long needed,
      long catchUpNanos,
      boolean recorded,
      @Nullable UUID lease) {
    Request request = request(digest, limit);
    addRates(
        request,
        digest,
        limit,
        part -> new Ask(TAKE, cost, needed, part == Part.ROLLING ? catchUpNanos / 1000 : 0, 0),
        recorded);
    if (limit.hasPlaces()) {
      Ask place = new Ask(TAKE, lease == null ? 0 : 1, 1, 0, 0);
      add(
          request,
          Part.PLACES,
          digest,
          limit,
          place,
          null,
          lease == null ? NOTHING : ids(List.of(lease)));
    }
    return request;
  }

  public Request probe(String digest, Limit limit, long ahead, long cost) {
    Request request = request(digest, limit);
    addRates(request, digest, limit, part -> new Ask(PROBE, 0, cost, ahead, 0), false);
    if (limit.hasPlaces()) {
      add(request, Part.PLACES, digest, limit, new Ask(PROBE, 0, 0, 0, 0), null, NOTHING);
    }
    return request;
  }

  /**
   * Takes up to so many permits of a sliding window, as if they were admitted a span from now.
   *
   * @param cost that of the call which asks, for which there must be room twice
   */
  public Request prefetch(String digest, Limit limit, long permits, long cost, long spanNanos) {
    Request request = request(digest, limit);
    addRates(
        request,
        digest,
        limit,
        part -> new Ask(PREFETCH, permits, cost, spanNanos / 1000, 0),
        false);
    return request;
  }

  public Request refund(String digest, Reply taken, long cost, boolean recorded) {
    Limit rates = taken.limit().withoutPlaces();
    Request request = request(digest, rates);
    addRates(
        request,
        digest,
        rates,
        part -> new Ask(REFUND, cost, 0, taken.takenMicros(part), taken.generation(part)),
        recorded);
    return request;
  }

  public Request charge(String digest, Limit rates, long cost) {
    Request request = request(digest, rates);
    addRates(request, digest, rates, part -> new Ask(CHARGE, cost, 0, 0, 0), true);
    return request;
  }

  /**
   * Charges what still counts of admissions that were made without Redis, and since any reset.
   *
   * @param admissions times on the {@link ScriptClock#local} clock and permits, in turn
   */
  public Request writeBack(String digest, Limit rates, long[] admissions, long policyResetMicros) {
    ByteBuffer ages = buffer(admissions.length * Double.BYTES);
    long nowNanos = clock.local().nanos();
    for (int at = 0; at < admissions.length; at += 2) {
      put(ages, (nowNanos - admissions[at]) / 1000, admissions[at + 1]);
    }
    Request request = request(digest, rates);
    for (Part part : Part.ALL) {
      if (part.sizeIn(rates) > 0) {
        add(
            request,
            part,
            digest,
            rates,
            new Ask(WRITE_BACK, 0, 0, policyResetMicros, 0),
            names.resetTime(digest),
            ages.array());
      }
    }
    return request;
  }

  /** Holds places for another lease, whether or not they were held and there is room. */
  public Request renew(String digest, Limit limit, List<UUID> leases) {
    Request request = request(digest, limit);
    add(request, Part.PLACES, digest, limit, new Ask(CHARGE, 1, 0, 0, 0), null, ids(leases));
    return request;
  }

  public Request release(String digest, Limit limit, UUID lease) {
    Request request = request(digest, limit);
    add(
        request,
        Part.PLACES,
        digest,
        limit,
        new Ask(RELEASE, 0, 0, 0, 0),
        null,
        ids(List.of(lease)));
    return request;
  }

  public Request reset(String digest) {
    Request request = request(digest, none);
    Ask reset = new Ask(RESET, 0, 0, longestWindow().toNanos() / 1000, 0);
    add(request, Part.ROLLING, digest, none, reset, names.resetTime(digest), NOTHING);
    add(request, Part.CALENDAR, digest, none, reset, names.resetTime(digest), NOTHING);
    return request;
  }

  /** The longest that a permit has counted under any of the policy's limits so far. */
  public Duration longestWindow() {
    return Duration.ofNanos(longestNanos.get());
  }

  /**
   * The longest that a permit can count under a quota. A calendar's periods vary, and can be drawn
   * out.
   */
  public static long reachNanos(Rate rate) {
    return rate.kind().isCalendar() ? 2 * rate.windowNanos() : rate.windowNanos();
  }

  /**
   * Every request has the same route, so a proxy that ignores hash tags still finds all its keys.
   */
  private Request request(String digest, Limit limit) {
    return new Request(names.of(Part.ROLLING, digest), limit, clock);
  }

  private void addRates(
      Request request, String digest, Limit limit, Function<Part, Ask> ask, boolean recorded) {
    if (Part.ROLLING.sizeIn(limit) > 0) {
      String recent = recorded && limit.algorithm().isBucket() ? names.recent(digest) : null;
      add(request, Part.ROLLING, digest, limit, ask.apply(Part.ROLLING), recent, NOTHING);
    }
    if (limit.hasCalendar()) {
      add(request, Part.CALENDAR, digest, limit, ask.apply(Part.CALENDAR), null, NOTHING);
    }
  }

  private void add(
      Request request,
      Part part,
      String digest,
      Limit limit,
      Ask ask,
      @Nullable String sideKey,
      byte[] rest) {
    int rateBytes =
        part.sizeIn(limit) * (RATE_BYTES + (part == Part.CALENDAR ? BOUNDARIES * Double.BYTES : 0));
    ByteBuffer bytes = buffer(HEAD_BYTES + rateBytes + rest.length);
    bytes
        .put(ask.action)
        .put((byte) DecidingScript.kind(part, limit.algorithm()))
        .put((byte) 0)
        .put((byte) (sideKey == null ? 0 : 1));
    // Leases are renewed in real time, so a test's clock has no say in them.
    bytes.putDouble((double) (part == Part.PLACES ? ScriptClock.SERVER : clock.micros()));
    put(bytes, ask.cost, ask.needed);
    put(bytes, ask.detail, ask.generation);
    bytes.putInt(rateBytes);
    for (int index = 0; index < limit.size(); index++) {
      if (Part.of(limit.rate(index)) == part) {
        putRate(bytes, part, limit.rate(index));
      }
    }
    request.add(
        part,
        part == Part.ROLLING ? request.route() : names.of(part, digest),
        sideKey,
        bytes.put(rest).array());
  }

  private void putRate(ByteBuffer bytes, Part part, Rate rate) {
    put(bytes, part == Part.PLACES ? leaseMicros : rate.windowNanos() / 1000, rate.count());
    put(bytes, rate.capacity(), (rate.slotNanos() + 999) / 1000);
    if (part != Part.PLACES) {
      longestNanos.accumulate(reachNanos(rate));
    }
    if (part == Part.CALENDAR) {
      long boundaryNanos = clock.estimateNanos() - 2 * rate.windowNanos();
      for (int i = 0; i < BOUNDARIES; i++) {
        boundaryNanos = rate.calendar().boundaryAfter(rate.kind(), boundaryNanos);
        long boundaryMicros = boundaryNanos / 1000;
        bytes.putDouble((double) boundaryMicros);
      }
    }
  }

  private static byte[] ids(List<UUID> leases) {
    ByteBuffer ids = buffer(2 * Long.BYTES * leases.size());
    leases.forEach(
        id -> ids.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits()));
    return ids.array();
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static void put(ByteBuffer bytes, long first, long second) {
    bytes.putDouble((double) first).putDouble((double) second);
  }
}
