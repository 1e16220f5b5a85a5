package dev.slidegate.benchmarks.http;

import dev.slidegate.benchmarks.harness.Table;
import dev.slidegate.benchmarks.http.HttpLoad.Cell;
import dev.slidegate.benchmarks.http.HttpLoad.Round;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Requests a second through the filter, and the server's CPU time for each. */
public final class HttpThroughput {
  private static final String NOTHING = "";
  private static final String NO_PROXIES = "";
  private static final String SERVLETS = "(tomcat-embed-(core|websocket)|spring-webmvc)-.*";

  private HttpThroughput() {}

  /** On Tomcat, against no limiter and Bucket4j's starter. */
  public static void servlet() throws IOException, InterruptedException {
    try (HttpLoad load = new HttpLoad()) {
      List<Cell> cells = new ArrayList<>();
      for (String library : List.of("none", "slidegate", "bucket4j")) {
        HttpLoad.Server server = load.start(HttpServer.class, NOTHING, library, "0", NO_PROXIES);
        cells.add(server.cell(library + ", admitted", "/admitted", true));
        cells.add(server.cell(library + ", refused", "/refused", library.equals("none")));
      }
      HttpLoad.measure(cells, 16, 17);
      cells.remove(1); // With no limit both paths are alike, and the second only evens the warm-up.
      print(cells);
    }
  }

  /** On Tomcat behind two trusted proxies, against no limiter. */
  public static void proxy() throws IOException, InterruptedException {
    try (HttpLoad load = new HttpLoad()) {
      List<Cell> cells = new ArrayList<>();
      for (String library : List.of("none", "slidegate")) {
        cells.add(
            load.start(HttpServer.class, NOTHING, library, "0", "127.0.0.1,10.0.0.0/8")
                .proxiedCell(library + ", behind a trusted proxy", "/admitted"));
      }
      HttpLoad.measure(cells, 30, 15);
      print(cells);
    }
  }

  /** On Tomcat, with few path policies and with many. The request falls under one of them. */
  public static void routes() throws IOException, InterruptedException {
    try (HttpLoad load = new HttpLoad()) {
      List<Cell> cells = new ArrayList<>();
      for (int policies : List.of(10, 1000)) {
        cells.add(
            load.start(
                    HttpServer.class,
                    NOTHING,
                    "slidegate",
                    Integer.toString(policies - 2),
                    NO_PROXIES)
                .cell(policies + " policies", "/api/acme/r1/7", true));
      }
      HttpLoad.measure(cells, 30, 15);
      print(cells);
    }
  }

  /** On Netty, against no limiter, and a filter that only sets the headers. */
  public static void webFlux() throws IOException, InterruptedException {
    try (HttpLoad load = new HttpLoad()) {
      List<Cell> cells = new ArrayList<>();
      for (String library : List.of("none", "headers", "slidegate")) {
        cells.add(
            load.start(ReactiveServer.class, SERVLETS, library).cell(library, "/admitted", true));
      }
      HttpLoad.measure(cells, 30, 15);
      print(cells);
    }
  }

  /** In Spring Cloud Gateway, on one Redis, against its own RequestRateLimiter. */
  public static void gateway() throws IOException, InterruptedException {
    try (HttpLoad load = new HttpLoad()) {
      String redis = Integer.toString(load.startRedis());
      List<Cell> cells = new ArrayList<>();
      for (String library : List.of("RequestRateLimiter", "slidegate")) {
        cells.add(
            load.start(GatewayServer.class, SERVLETS, library, redis)
                .cell(library, "/admitted", true));
      }
      HttpLoad.measure(cells, 30, 13);
      print(cells);
    }
  }

  private static void print(List<Cell> cells) {
    Cell first = cells.get(0);
    Table.header(
        "Server",
        "Requests a second",
        "Against the first",
        "CPU for a request, µs",
        "Against the first");
    for (Cell cell : cells) {
      Table.row(
          cell.name(),
          cell.of(Round::perSecond).median(),
          cell.of(Round::perSecond).against(first.of(Round::perSecond)).asRatio(),
          cell.of(Round::cpuMicros).median(),
          cell.of(Round::cpuMicros).against(first.of(Round::cpuMicros)).asRatio());
    }
  }
}
