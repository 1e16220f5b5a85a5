package dev.slidegate.replay.log;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The requests of several files as one series in time order. It reads each file once. */
public final class Log implements AutoCloseable {
  /** In place of a file's name. */
  public static final String STANDARD_INPUT = "-";

  private record Head(Request request, @Nullable Request following, LogFile file, int position) {
    /** The following line counts too, or one with a wrong year would hold up its whole file. */
    long dueMillis() {
      return Math.min(
          request.epochMillis(), (following == null ? request : following).epochMillis());
    }
  }

  private final List<InputStream> opened = new ArrayList<>();
  private final Queue<Head> heads =
      new PriorityQueue<>(
          Comparator.comparingLong(Head::dueMillis).thenComparingInt(Head::position));
  private final TimeOrder order = new TimeOrder();
  private final Skipped skipped = new Skipped();
  private final Queue<Request> peeked = new ArrayDeque<>();

  /** Opens the files, of which at least one must hold a request. */
  public void open(List<String> names, InputStream standardInput, Fields fields) {
    for (String name : names) {
      boolean piped = name.equals(STANDARD_INPUT);
      String shown = piped ? "Standard input" : name;
      try {
        InputStream bytes = piped ? standardInput : new FileInputStream(name);
        opened.add(bytes);
        LogFile file = new LogFile(shown, bytes, fields, skipped);
        advance(file.next(), file, opened.size());
      } catch (IOException e) {
        throw new LogException(shown + " cannot be read: " + e.getMessage() + ".");
      }
    }
    if (heads.isEmpty()) {
      throw noReadableLine("The log is empty.");
    }
  }

  static LogException noReadableLine(String problem) {
    return new LogException(
        problem
            + """

            Expected is UTF-8 text, plain or gzipped, with lines like one of these:
              203.0.113.7 - - [12/May/2024:13:55:36 +0000] "GET /api/books HTTP/1.1" 200 512
              {"time": "2024-05-12T13:55:36Z", "ip": "203.0.113.7", "method": "GET", "path": "/api/books", "status": 200}\
            """);
  }

  private void advance(@Nullable Request request, LogFile file, int position) {
    if (request != null) {
      heads.add(new Head(request, file.next(), file, position));
    }
  }

  /** The first so many requests, which {@link #next} will give too. */
  public List<Request> peek(int count) {
    List<Request> first = next(count);
    peeked.addAll(first);
    return first;
  }

  /** The next so many requests, or fewer at the end. */
  public List<Request> next(int count) {
    List<Request> requests = new ArrayList<>(count);
    while (requests.size() < count) {
      Request request = peeked.isEmpty() ? order.poll(heads.isEmpty()) : peeked.remove();
      if (request != null) {
        requests.add(request);
      } else if (heads.isEmpty()) {
        break;
      } else {
        Head head = heads.remove();
        if (!order.add(head.request)) {
          skipped.addLate();
        }
        advance(head.following, head.file, head.position);
      }
    }
    return requests;
  }

  public Skipped skipped() {
    return skipped;
  }

  @Override
  public void close() throws IOException {
    for (InputStream bytes : opened) {
      bytes.close();
    }
  }
}
