package dev.slidegate.recipes;

import com.jayway.jsonpath.JsonPath;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.slidegate.sample.tenant.StandInModel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sample's stand-in for a model, behind OpenAI's protocol on loopback. */
final class ModelServer implements AutoCloseable {
  /** A prompt with this in it gets an answer that does not say what it cost. */
  static final String NO_USAGE = "(no usage)";

  /** A prompt with this in it gets a 500. */
  static final String FAILS = "(fails)";

  private static final String HEAD = "{\"id\":\"1\",\"created\":1,\"model\":\"stand-in\",";

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  ModelServer() throws IOException {
    server.createContext("/", ModelServer::answer);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private static void answer(HttpExchange exchange) throws IOException {
    String request = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
    String prompt = JsonPath.read(request, "$.messages[0].content");
    if (prompt.contains(FAILS)) {
      exchange.sendResponseHeaders(500, -1);
      exchange.close();
      return;
    }
    boolean stream = request.contains("\"stream\":true");
    List<StandInModel.Piece> pieces = new StandInModel().answer(prompt).collectList().block();
    List<String> words = pieces.stream().map(StandInModel.Piece::text).toList();
    int total = pieces.get(pieces.size() - 1).totalTokens();
    String usage =
        prompt.contains(NO_USAGE)
            ? ""
            : ",\"usage\":{\"prompt_tokens\":%d,\"completion_tokens\":5,\"total_tokens\":%d}"
                .formatted(total - 5, total);

    String body =
        stream
            ? events(words, usage)
            : HEAD + choice("message", String.join("", words), "\"stop\"") + usage + "}";
    exchange
        .getResponseHeaders()
        .set("Content-Type", stream ? "text/event-stream" : "application/json");
    exchange.sendResponseHeaders(200, 0);
    exchange.getResponseBody().write(body.getBytes(StandardCharsets.UTF_8));
    exchange.close();
  }

  private static String events(List<String> words, String usage) {
    return Stream.concat(
            words.stream()
                .map(
                    word ->
                        HEAD + choice("delta", word, word.isEmpty() ? "\"stop\"" : "null") + "}"),
            Stream.of(HEAD + "\"choices\":[]" + usage + "}", "[DONE]"))
        .map(event -> "data: " + event + "\n\n")
        .collect(Collectors.joining());
  }

  private static String choice(String kind, String text, String finish) {
    return "\"choices\":[{\"index\":0,\"%s\":{\"role\":\"assistant\",\"content\":\"%s\"},\"finish_reason\":%s}]"
        .formatted(kind, text, finish);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
