package dev.slidegate.replay.engine;

import dev.slidegate.internal.call.Call;
import dev.slidegate.internal.config.Settings;
import dev.slidegate.internal.config.SlidegateProperties;
import dev.slidegate.internal.http.FilterPass;
import dev.slidegate.internal.http.FilterStage;
import dev.slidegate.internal.http.HttpSupport;
import dev.slidegate.internal.http.route.ActuatorPaths;
import dev.slidegate.internal.limit.Rate;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.internal.rule.Rule;
import dev.slidegate.internal.rule.Rules;
import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import dev.slidegate.replay.figures.Keys;
import dev.slidegate.replay.figures.PolicyFigures;
import dev.slidegate.replay.figures.Result;
import dev.slidegate.replay.figures.Traffic;
import dev.slidegate.replay.log.Request;
import dev.slidegate.replay.log.Skipped;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.web.util.pattern.PathPatternParser;

/** Slidegate, started with the policies that a log can be replayed on, and the figures so far. */
public final class Engine implements AutoCloseable {
  /** How many requests are looked at beforehand, to see what the log has. */
  public static final int SAMPLE_SIZE = 100_000;

  private final Configuration configuration;
  private final Application application;
  private final HttpSupport http;
  private final Mount mount;
  private final Rule keyRule;
  private final Decisions decisions;
  private final Traffic traffic;
  private final List<Rule> limits = new ArrayList<>();
  private final LogClock clock = new LogClock();
  private final ExpressionFailures failures = new ExpressionFailures();
  private final Keys policyKeys = new Keys();
  private final Map<Policy, PolicyFigures> figures = new LinkedHashMap<>();
  private final Map<String, String> notReplayed = new LinkedHashMap<>();

  /** Requests that are counted in the traffic, and that the policies have yet to see. */
  public final class Batch {
    private final List<Request> requests;
    private final List<LoggedExchange> exchanges;

    /** Those whose {@code --key} failed, and would fail again under each {@code --limit}. */
    private final BitSet keyless = new BitSet();

    private Batch(List<Request> requests) {
      this.requests = requests;
      this.exchanges = new ArrayList<>(requests.size());
    }

    public List<Request> requests() {
      return requests;
    }

    /** One thread calls this, for each batch in turn. */
    public void decide() {
      for (int i = 0; i < requests.size(); i++) {
        clock.advanceTo(requests.get(i).epochMillis());
        LoggedExchange exchange = exchanges.get(i);
        if (!keyless.get(i)) {
          limits.forEach(limit -> decisions.apply(limit, exchange));
        }
        decisions.filter(exchange);
      }
    }
  }

  /** Starts with those policies that can be replayed on a log that begins with this sample. */
  public Engine(Configuration configuration, List<Request> sample) {
    this.configuration = configuration;
    Map<String, SlidegateProperties.Policy> replayed = replayable(sample);
    clock.advanceTo(sample.get(0).epochMillis());
    application = new Application(configuration, configuration.inMemory(replayed), clock.source());
    Rules rules = application.bean(Rules.class);

    http = new HttpSupport(application.bean(Settings.class).http(), null, rules);
    mount = Mount.of(configuration.environment());

    Rule ofKey = null;
    for (Rules.Routed routed : rules.routes()) {
      Rule rule = routed.rule();
      String name = rule.policy().name();
      if (name.equals(Configuration.KEY_POLICY)) {
        ofKey = rule;
        continue;
      }
      figures.put(rule.policy(), figuresOf(routed, Objects.requireNonNull(replayed.get(name))));
      if (configuration.isFromCommandLine(name)) {
        limits.add(rule);
      }
    }
    keyRule = Objects.requireNonNull(ofKey);
    traffic = new Traffic(key -> label(keyRule, key));
    List<FilterPass> passes =
        Stream.of(FilterStage.BEFORE_SECURITY, FilterStage.LAST)
            .map(stage -> pass(stage.routes(rules)))
            .filter(pass -> !pass.isEmpty())
            .toList();
    decisions = new Decisions(rules.registry().admitter(), passes, figures, clock, failures);
  }

  private Map<String, SlidegateProperties.Policy> replayable(List<Request> sample) {
    Map<String, SlidegateProperties.Policy> replayed = new LinkedHashMap<>();
    configuration
        .policies()
        .forEach(
            (name, policy) ->
                configuration
                    .obstacle(name, policy, sample)
                    .ifPresentOrElse(
                        reason -> notReplayed.put(configuration.shownName(name), reason),
                        () -> replayed.put(name, policy)));
    String keyObstacle = notReplayed.get(Configuration.KEY_POLICY);
    if (keyObstacle != null) {
      throw new SettingException(
          "--key cannot be counted: " + keyObstacle,
          "Count by ip or, for JSON lines, name the field with --field.");
    }
    return replayed;
  }

  private FilterPass pass(List<Rules.Routed> routes) {
    return new FilterPass(
        routes.stream()
            .filter(routed -> !configuration.isFromCommandLine(routed.rule().policy().name()))
            .toList(),
        ActuatorPaths.of(configuration.environment()),
        () -> PathPatternParser.defaultInstance,
        () -> null);
  }

  private PolicyFigures figuresOf(Rules.Routed routed, SlidegateProperties.Policy typed) {
    Rule rule = routed.rule();
    String name = rule.policy().name();
    boolean countsRequests =
        typed.cost() == null && typed.finalCost() == null && typed.count() == null;
    List<PolicyFigures.Rate> rates =
        rule.policy().settings().limit().rates().stream()
            .filter(rate -> countsRequests && rate.kind() == Rate.Kind.ROLLING)
            .map(
                rate ->
                    new PolicyFigures.Rate(
                        rate.count(), rate.windowNanos() / 1_000_000, rate.window()))
            .toList();
    String description =
        "%s by %s on %s, %s%s"
            .formatted(
                typed.limit(),
                Objects.requireNonNullElse(typed.key(), "global"),
                configuration.isFromCommandLine(name) ? "every request" : routed.route(),
                Names.of(typed.algorithm()),
                Names.of(typed.mode()).equals("shadow") ? ", in shadow mode" : "");
    return new PolicyFigures(
        configuration.shownName(name), description, rates, policyKeys, key -> label(rule, key));
  }

  private static String label(Rule rule, String key) {
    return rule.policy().label(key, rule.key().isSecret());
  }

  /**
   * Counts the next requests in the traffic. One thread calls this, which need not be the deciding
   * one.
   */
  public Batch count(List<Request> requests) {
    Batch batch = new Batch(requests);
    for (Request request : requests) {
      LoggedExchange exchange = new LoggedExchange(request, http, mount);
      String key = failures.attempt(() -> keyRule.key().of(Call.of(exchange)));
      if (key == null) {
        batch.keyless.set(batch.exchanges.size());
      }
      batch.exchanges.add(exchange);
      traffic.add(request, key == null ? Policy.NO_KEY : key);
    }
    return batch;
  }

  /** Lets the last waiting requests have their answers, and gives the figures. */
  public Result finish(String key, Skipped skipped) {
    clock.advanceUntilNobodyWaits();
    return new Result(
        key,
        traffic,
        List.copyOf(figures.values()),
        notReplayed,
        skipped,
        Stream.concat(configuration.warnings().stream(), failures.warnings().stream()).toList());
  }

  @Override
  public void close() {
    application.close();
  }
}
