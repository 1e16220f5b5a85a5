package dev.slidegate.benchmarks.redis;

import dev.slidegate.benchmarks.harness.Processes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A benchmark's own redis-server processes, on loopback. */
final class RedisServers implements AutoCloseable {
  private final List<Process> processes = new ArrayList<>();

  /** Returns its port. */
  int single() throws IOException, InterruptedException {
    int port = Processes.freePort();
    processes.add(Processes.redis(port));
    return port;
  }

  /** Returns the addresses of three masters, once they serve every slot. */
  List<String> cluster() throws IOException, InterruptedException {
    List<String> ports = List.of(master(), master(), master());
    List<String> addresses = ports.stream().map(port -> "127.0.0.1:" + port).toList();
    List<String> create = new ArrayList<>(List.of("redis-cli", "--cluster", "create"));
    create.addAll(addresses);
    create.add("--cluster-yes");
    String output = Processes.output(create.toArray(String[]::new));
    if (!output.contains("All 16384 slots covered")) {
      throw new IOException(output);
    }
    for (String port : ports) {
      while (!Processes.output("redis-cli", "-p", port, "cluster", "info").contains("state:ok")) {
        Thread.sleep(100);
      }
    }
    return addresses;
  }

  private String master() throws IOException, InterruptedException {
    int port = Processes.freePort();
    String state = "nodes-" + port + "-" + ProcessHandle.current().pid() + ".conf";
    processes.add(
        Processes.redis(
            port,
            "--dir",
            "benchmarks/target",
            "--cluster-enabled",
            "yes",
            "--cluster-port",
            Integer.toString(Processes.freePort()),
            "--cluster-config-file",
            state));
    return Integer.toString(port);
  }

  @Override
  public void close() {
    processes.forEach(Process::destroy);
  }
}
