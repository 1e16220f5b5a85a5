package dev.slidegate.benchmarks.soak;

import dev.slidegate.benchmarks.harness.Admission;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The tenants' part of the soak: plans from the database, monthly quotas, chats that hold a place
 * and settle their cost, and an operator who overrides and pauses keys. The months are compared at
 * the end, so a run must not span a billing day's midnight.
 */
final class SoakTenants {
  /** How long the overrides and pauses last that are left to end by themselves. */
  static final Duration BRIEFLY = Duration.ofSeconds(1);

  private static final String PROMPT = "What should I read after Emma and Persuasion?";
  private static final long ESTIMATE = PROMPT.length() / 4 + 1000L;
  private static final long TOKENS = PROMPT.length() / 4 + 5L;

  /** The sample's model takes at least this long to answer. */
  private static final long CHAT_NANOS = 100_000_000;

  private static final int PLACES = 3;

  /** Each tenant's calls a minute, as in the sample's database. */
  private static final Map<String, Integer> PLANS =
      Map.of("acme", 100, "globex", 1000, "initech", 10);

  private static final List<String> TENANTS = PLANS.keySet().stream().sorted().toList();

  private final SoakClients clients;
  private final Map<String, String> tokens = new ConcurrentHashMap<>();
  private final Map<String, Queue<Admission>> admitted =
      TENANTS.stream()
          .collect(Collectors.toMap(tenant -> tenant, tenant -> new ConcurrentLinkedQueue<>()));

  /** For each whole chat, a time during which it certainly held its place. */
  private final Queue<Admission> chats = new ConcurrentLinkedQueue<>();

  private final LongAdder hangUps = new LongAdder();
  private final LongAdder operatorRounds = new LongAdder();
  private final LongAdder wrongRounds = new LongAdder();

  SoakTenants(SoakClients clients) {
    this.clients = clients;
  }

  void start() {
    clients.start(1, this::browse);
    clients.start(PLACES + 2, random -> chat());
    clients.start(1, random -> hangUp());
    clients.start(1, this::operate);
  }

  private void browse(Random random) {
    String tenant = TENANTS.get(random.nextInt(TENANTS.size()));
    long startNanos = System.nanoTime();
    if (passes(tenant)) {
      admissionsOf(tenant).add(new Admission(startNanos, System.nanoTime()));
    }
  }

  private Queue<Admission> admissionsOf(String tenant) {
    return Objects.requireNonNull(admitted.get(tenant));
  }

  private boolean passes(String tenant) {
    boolean passed = clients.send(as(tenant, "/tenant/bestsellers")).statusCode() == 200;
    clients.count("tenant-api", !passed);
    return passed;
  }

  private void chat() {
    long startNanos = System.nanoTime();
    HttpResponse<Stream<String>> answer = startChat("talker");
    long begunNanos = System.nanoTime();
    try (Stream<String> lines = answer.body()) {
      lines.forEach(line -> {});
    }
    if (answer.statusCode() == 200) {
      chats.add(new Admission(begunNanos, startNanos + CHAT_NANOS));
    }
  }

  private void hangUp() {
    HttpResponse<Stream<String>> answer = startChat("hasty");
    answer.body().close();
    hangUps.add(answer.statusCode() == 200 ? 1 : 0);
  }

  private HttpResponse<Stream<String>> startChat(String tenant) {
    HttpResponse<Stream<String>> answer =
        clients.send(
            as(tenant, "/tenant/chat")
                .header("Content-Type", "text/plain")
                .POST(HttpRequest.BodyPublishers.ofString(PROMPT)),
            HttpResponse.BodyHandlers.ofLines());
    clients.count("tenant-api", false);
    clients.count("chat", answer.statusCode() != 200);
    return answer;
  }

  /** Nobody else calls as this round's tenant, so every answer is known beforehand. */
  private void operate(Random random) {
    String tenant = "customer-" + random.nextInt(20);
    int limit = 1 + random.nextInt(8);
    clients.send(clients.to("/actuator/slidegate/tenant-api?key=" + tenant).DELETE());
    write(tenant, "\"limit\":\"" + limit + (random.nextBoolean() ? "/1m\"" : "/month\""));
    write(tenant, "\"pause\":\"1m\"");
    long paused = passing(1, tenant);
    write(tenant, "\"pause\":\"off\"");
    long overridden = passing(limit + 1, tenant);
    write(tenant, "\"limit\":\"default\"");
    long restored = passing(11 - limit, tenant);
    operatorRounds.increment();
    wrongRounds.add(paused == 0 && overridden == limit && restored == 10 - limit ? 0 : 1);

    String stranger = "stranger-" + random.nextLong();
    write(stranger, "\"limit\":\"5/1m\",\"duration\":\"" + BRIEFLY + "\"");
    write(stranger, "\"pause\":\"" + BRIEFLY + "\"");
  }

  private long passing(int calls, String tenant) {
    return IntStream.range(0, calls).filter(call -> passes(tenant)).count();
  }

  private void write(String tenant, String fields) {
    HttpResponse<String> answer =
        clients.send(
            clients
                .to("/actuator/slidegate/tenant-api")
                .header("Content-Type", "application/json")
                .POST(
                    HttpRequest.BodyPublishers.ofString(
                        "{\"key\":\"" + tenant + "\"," + fields + "}")));
    if (answer.statusCode() != 200) {
      throw new IllegalStateException("A write was refused: " + answer.body());
    }
  }

  private HttpRequest.Builder as(String tenant, String path) {
    return clients
        .to(path)
        .header("Authorization", "Bearer " + tokens.computeIfAbsent(tenant, this::signIn));
  }

  /** The chats also pass the tenants' policy, so those who chat have no limit there. */
  private String signIn(String tenant) {
    if (tenant.equals("talker") || tenant.equals("hasty")) {
      write(tenant, "\"limit\":\"unlimited\"");
    }
    clients.count("api", false);
    return clients
        .send(clients.to("/api/token?tenant=" + tenant).POST(HttpRequest.BodyPublishers.noBody()))
        .body();
  }

  long chats() {
    return chats.size() + hangUps.sum();
  }

  long operatorRounds() {
    return operatorRounds.sum();
  }

  long mostChatsAtOnce() {
    return chats.stream()
        .mapToLong(
            chat ->
                chats.stream()
                    .filter(
                        other ->
                            other.startNanos() <= chat.startNanos()
                                && chat.startNanos() < other.endNanos())
                    .count())
        .max()
        .orElse(0);
  }

  /** Call this once the clients have stopped, and their last calls and pauses have ended. */
  List<String> faults() {
    List<String> faults = new ArrayList<>();
    PLANS.forEach(
        (tenant, plan) -> {
          List<Admission> calls = List.copyOf(admissionsOf(tenant));
          long most = Admission.mostWithin(Duration.ofMinutes(1), calls);
          expect(faults, tenant + "'s most in a minute", most, plan == 10 ? 10 : 11, plan);
          long month = used("tenant-api", tenant, "month");
          expect(faults, tenant + "'s month", month, calls.size(), calls.size());
        });
    long spent = chats.size() * TOKENS;
    expect(faults, "tokens", used("chat", "talker", "month"), spent, spent);
    // A hang-up that the server notices too late is a whole chat.
    expect(
        faults,
        "tokens of hang-ups",
        used("chat", "hasty", "month"),
        hangUps.sum() * TOKENS + 1,
        hangUps.sum() * ESTIMATE);
    expect(faults, "chats at once", mostChatsAtOnce(), 0, PLACES);
    long places = used("chat", "talker", "concurrent") + used("chat", "hasty", "concurrent");
    expect(faults, "places left", places, 0, 0);
    expect(faults, "calls in flight", clients.meter("slidegate.in.flight"), 0, 0);
    expect(faults, "wrong operator's rounds", wrongRounds.sum(), 0, 0);
    expect(faults, "dropped events", clients.meter("slidegate.events.dropped"), 0, 0);

    write("talker", "\"limit\":\"default\"");
    write("hasty", "\"limit\":\"default\"");
    String policy = clients.send(clients.to("/actuator/slidegate/tenant-api")).body();
    for (String listing : List.of("overrides", "closed")) {
      long left = SoakClients.numberAfter("\"" + listing + "\":\\{\"count\":", policy);
      expect(faults, listing + " left", left, 0, 0);
    }
    return faults;
  }

  private long used(String policy, String tenant, String window) {
    return SoakClients.numberAfter(
        "\"window\":\"" + window + "\",\"limit\":\\d+,\"used\":",
        clients.send(clients.to("/actuator/slidegate/" + policy + "?key=" + tenant)).body());
  }

  private static void expect(List<String> faults, String what, long found, long min, long max) {
    if (found < min || found > max) {
      faults.add("%s: %s, not %s".formatted(what, found, min == max ? min : min + " to " + max));
    }
  }
}
