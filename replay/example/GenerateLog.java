import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Random;

/**
 * Prints a made-up day of a bookshop in the Combined format: visitors who come and go, a partner who
 * synchronises every three hours, and two scrapers. The same arguments give the same log.
 *
 * <p>Usage: java GenerateLog.java LINES VISITORS. The example has 30000 and 2000.
 */
public final class GenerateLog {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("dd/MMM/uuuu:HH:mm:ss Z", Locale.ENGLISH).withZone(ZoneOffset.UTC);
  private static final Instant START = Instant.parse("2026-03-02T00:00:00Z");
  private static final int DAY = 86_400;
  private static final String BROWSER = "Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0";

  private final Random random = new Random(1);
  private final PrintWriter out = new PrintWriter(System.out, false, StandardCharsets.UTF_8);

  public static void main(String[] arguments) {
    new GenerateLog().print(Long.parseLong(arguments[0]), Integer.parseInt(arguments[1]));
  }

  private void print(long lines, int visitors) {
    double total = 0;
    for (int second = 0; second < DAY; second++) {
      total += visits(second) + machines(second);
    }
    int[] present = random.ints(Math.max(2, visitors / 1000), 0, visitors).toArray();
    double due = 0;
    long printed = 0;
    for (int second = 0; second < DAY; second++) {
      String time = TIME.format(START.plusSeconds(second));
      double weight = visits(second) + machines(second);
      due += weight / total * lines;
      for (; printed < Math.round(due); printed++) {
        if (random.nextDouble() * weight < machines(second)) {
          line(machine(second), time, "GET /api/books/" + random.nextInt(50_000), 200, "curl/8.5");
          continue;
        }
        int seat = random.nextInt(present.length);
        if (random.nextDouble() * lines < visitors * 2.0) {
          present[seat] = random.nextInt(visitors);
        }
        visit(present[seat], time);
      }
    }
    out.flush();
  }

  private static double visits(int second) {
    return 1.2 - Math.cos(2 * Math.PI * (second - 3 * 3600) / DAY);
  }

  private static double machines(int second) {
    return switch (machine(second)) {
      case "203.0.113.66" -> 14;
      case "203.0.113.140" -> 11;
      case "192.0.2.10" -> 9;
      default -> 0;
    };
  }

  private static String machine(int second) {
    int minute = second / 60;
    if (minute >= 610 && minute < 650) {
      return "203.0.113.66";
    }
    if (minute >= 1210 && minute < 1230) {
      return "203.0.113.140";
    }
    return minute % 180 < 3 ? "192.0.2.10" : "";
  }

  private void visit(int visitor, String time) {
    String address = "10." + (visitor >> 16) + "." + (visitor >> 8 & 255) + "." + (visitor & 255);
    int choice = random.nextInt(100);
    if (choice < 3) {
      line(address, time, "POST /login", choice == 0 ? 401 : 200, BROWSER);
    } else if (choice < 30) {
      line(address, time, "GET /api/search?q=" + random.nextInt(500), 200, BROWSER);
    } else if (choice < 45) {
      line(address, time, "GET /", 200, BROWSER);
    } else {
      line(address, time, "GET /api/books/" + random.nextInt(50_000), 200, BROWSER);
    }
  }

  private void line(String address, String time, String request, int status, String agent) {
    out.print(address + " - - [" + time + "] \"" + request + " HTTP/1.1\" " + status);
    out.print(" 512 \"-\" \"" + agent + "\"\n");
  }
}
