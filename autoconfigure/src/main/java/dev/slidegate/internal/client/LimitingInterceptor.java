package dev.slidegate.internal.client;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.HttpExchange;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.web.client.RestClient;

/*
 * Paces a RestClient or a RestTemplate. It has to come after the application's interceptors, to see
 * the final request and each attempt of one that retries. Standing last in the list is not enough:
 * on a second attempt, Spring Framework 6 skips the rest of the list. So it takes the list's place,
 * and runs the others itself.
 */
final class LimitingInterceptor implements ClientHttpRequestInterceptor {
  private static final String URI_TEMPLATE = RestClient.class.getName() + ".uriTemplate";

  private final Supplier<OutboundLimits> limits;
  private final List<ClientHttpRequestInterceptor> before;

  private LimitingInterceptor(
      Supplier<OutboundLimits> limits, List<ClientHttpRequestInterceptor> before) {
    this.limits = limits;
    this.before = before;
  }

  /** Leaves one of these in a client's list, however often the list has been here before. */
  static void install(
      Supplier<OutboundLimits> limits, List<ClientHttpRequestInterceptor> interceptors) {
    List<ClientHttpRequestInterceptor> others =
        interceptors.stream()
            .flatMap(
                each ->
                    each instanceof LimitingInterceptor own && own.limits.equals(limits)
                        ? own.before.stream()
                        : Stream.of(each))
            .toList();
    interceptors.clear();
    interceptors.add(new LimitingInterceptor(limits, others));
  }

  @Override
  public ClientHttpResponse intercept(
      HttpRequest request, byte[] body, ClientHttpRequestExecution execution) throws IOException {
    Attempts attempts = new Attempts();
    try {
      ClientHttpResponse response =
          from(0, (sent, bytes) -> limit(sent, bytes, execution, attempts)).execute(request, body);
      return attempts.isEmpty() ? response : new OpenResponse(response, attempts::end);
    } catch (Throwable thrown) {
      attempts.end();
      throw thrown;
    }
  }

  private ClientHttpRequestExecution from(int index, ClientHttpRequestExecution send) {
    return index < before.size()
        ? (request, body) -> before.get(index).intercept(request, body, from(index + 1, send))
        : send;
  }

  private ClientHttpResponse limit(
      HttpRequest request, byte[] body, ClientHttpRequestExecution send, Attempts attempts)
      throws IOException {
    attempts.end();
    OutboundCall call =
        limits
            .get()
            .prepare(
                new OutgoingExchange(
                    request,
                    request.getMethod(),
                    request.getURI(),
                    request.getHeaders(),
                    request.getAttributes().get(URI_TEMPLATE)));
    if (call == null) {
      return send.execute(request, body);
    }
    Admission admission = call.admit();
    if (!admission.allowed()) {
      throw admission.toException();
    }
    ClientHttpResponse response = null;
    try {
      response = send.execute(request, body);
      int status = response.getStatusCode().value();
      call.answered(admission, response, status, response.getHeaders());
      if (!admission.isOpen()) {
        return response;
      }
      Runnable end = () -> admission.end(HttpExchange.ending(status, null, false));
      attempts.add(end);
      return new OpenResponse(response, end);
    } catch (Throwable thrown) {
      admission.end(Ending.of(null, thrown));
      if (response != null) {
        response.close();
      }
      throw thrown;
    }
  }

  /** A response whose call lasts until it is closed, or its body is. */
  private record OpenResponse(ClientHttpResponse response, Runnable end)
      implements ClientHttpResponse {
    @Override
    public HttpStatusCode getStatusCode() throws IOException {
      return response.getStatusCode();
    }

    @Override
    public String getStatusText() throws IOException {
      return response.getStatusText();
    }

    @Override
    public HttpHeaders getHeaders() {
      return response.getHeaders();
    }

    @Override
    public InputStream getBody() throws IOException {
      return new FilterInputStream(response.getBody()) {
        @Override
        public void close() throws IOException {
          try {
            super.close();
          } finally {
            end.run();
          }
        }
      };
    }

    @Override
    public void close() {
      try {
        response.close();
      } finally {
        end.run();
      }
    }
  }
}
