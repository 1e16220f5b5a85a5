package dev.slidegate.internal.figures;

import dev.slidegate.internal.time.Daemons;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** One running application. The host is empty until its name has been looked up. */
public record Instance(String id, String host, long pid, Instant started) {
  /** Gives this one. Looking its host up can take seconds, and holds nobody up. */
  public static Supplier<Instance> self(Instant started) {
    String id = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    long pid = ProcessHandle.current().pid();
    CompletableFuture<String> host =
        CompletableFuture.supplyAsync(
            Instance::hostName, task -> Daemons.named("host").newThread(task).start());
    return () -> new Instance(id, host.getNow(""), pid, started);
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "";
    }
  }

  void write(Packed.Writer out) {
    out.block(new Packed.Writer().text(id).text(host).number(pid).number(started.getEpochSecond()));
  }

  static Instance read(Packed.Reader from) {
    Packed.Reader in = from.block();
    return new Instance(in.text(), in.text(), in.number(), Instant.ofEpochSecond(in.number()));
  }
}
