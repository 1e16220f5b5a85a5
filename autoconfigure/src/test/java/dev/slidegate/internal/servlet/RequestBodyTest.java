package dev.slidegate.internal.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.WindowRegistry;
import dev.slidegate.support.App;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.multipart.MaxUploadSizeExceededException;
import org.springframework.web.multipart.MultipartFile;

/** A key from a parameter leaves the body to the handler. */
class RequestBodyTest {
  private static final String[] FORM = {"Content-Type", "application/x-www-form-urlencoded"};
  private static final String[] UPLOAD = {"Content-Type", "multipart/form-data; boundary=b"};
  private static final String BODY = "text=a%20b+%C3%A4&token=abc&flag&text=%zz&text=2";

  @RestController
  static class Api {
    @PostMapping({"/filtered", "/shadowed", "/expression"})
    String raw(HttpServletRequest request) throws IOException {
      return new String(request.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    @PostMapping("/annotated")
    @RateLimited(limit = "1/1m", key = "param:token")
    String annotated(HttpServletRequest request) throws IOException {
      return request.getReader().readLine();
    }

    @PostMapping("/filtered/fields")
    String fields(@RequestParam List<String> text, @RequestParam String flag) {
      return text + flag;
    }

    @PostMapping("/filtered/upload")
    long upload(@RequestParam MultipartFile file) {
      return file.getSize();
    }
  }

  @RestControllerAdvice
  static class Errors {
    @ExceptionHandler(MaxUploadSizeExceededException.class)
    ResponseEntity<String> tooLarge() {
      return ResponseEntity.badRequest().body("too large");
    }
  }

  @RegisterExtension
  static final App app =
      new App(
          """
      spring.servlet.multipart.max-file-size=1KB
      server.tomcat.max-http-form-post-size=10KB
      server.tomcat.max-parameter-count=100
      slidegate.policies.filtered.paths=/filtered/**
      slidegate.policies.filtered.limit=1/1m
      slidegate.policies.filtered.key=param:token
      slidegate.policies.shadowed.paths=/shadowed
      slidegate.policies.shadowed.limit=1/1m
      slidegate.policies.shadowed.key=param:token
      slidegate.policies.shadowed.mode=shadow
      slidegate.policies.expression.paths=/expression
      slidegate.policies.expression.limit=1/1m
      slidegate.policies.expression.key=#request.getParameter('token')
      """,
          Api.class,
          Errors.class);

  @ParameterizedTest
  @CsvSource({"/filtered, 429", "/annotated, 429", "/expression, 429", "/shadowed, 200"})
  void aFormsFieldIsTheKeyAndItsBytesReachTheHandler(String path, int again) {
    assertThat(app.send("POST", path, BODY, FORM).body()).isEqualTo(BODY);
    assertThat(app.send("POST", path, "token=other", FORM).statusCode()).isEqualTo(200);
    assertThat(app.send("POST", path, "token=%61bc", FORM).statusCode()).isEqualTo(again);
  }

  @Test
  void itsFieldsStillBindAfterThoseOfTheQuery() {
    assertThat(app.send("POST", "/filtered/fields?text=q", BODY, FORM).body())
        .isEqualTo("[q, a b ä, 2]");
  }

  @Test
  void aFormPastTheServersBoundsIsNotParsedButArrivesWhole() {
    for (String large :
        List.of("token=abc&text=" + "x".repeat(20_000), "token=abc" + "&a".repeat(200))) {
      app.bean(WindowRegistry.class).resetAll();
      assertThat(app.send("POST", "/filtered", large, FORM).body()).isEqualTo(large);
      assertThat(app.limiter("filtered").peek("abc").allowed()).isTrue();
      assertThat(app.send("POST", "/filtered/fields?token=q", large, FORM).statusCode())
          .isIn(400, 413);
    }
  }

  @Test
  void soDoesOneThatDoesNotDeclareItsLength() throws IOException {
    String large = "token=abc&text=" + "x".repeat(20_000);
    String chunks = Integer.toHexString(large.length()) + "\r\n" + large + "\r\n0\r\n\r\n";
    try (Socket socket =
        app.open(
            "POST /filtered",
            "Transfer-Encoding: chunked",
            String.join(": ", FORM),
            "Connection: close")) {
      socket.getOutputStream().write(chunks.getBytes(StandardCharsets.UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
          .endsWith("\r\n\r\n" + large);
    }
  }

  @Test
  void anOversizedUploadReachesTheApplicationsHandler() {
    assertThat(app.send("POST", "/filtered/upload?token=a", upload(10), UPLOAD).body())
        .isEqualTo("10");
    assertThat(app.send("POST", "/filtered/upload?token=b", upload(5000), UPLOAD).body())
        .isEqualTo("too large");
  }

  @Test
  void aRefusalDoesNotWaitForTheUpload() throws IOException {
    app.send("POST", "/filtered/upload?token=a", upload(10), UPLOAD);
    try (Socket socket =
        app.open(
            "POST /filtered/upload?token=a", String.join(": ", UPLOAD), "Content-Length: 500")) {
      assertThat(new String(socket.getInputStream().readNBytes(12), StandardCharsets.UTF_8))
          .endsWith("429");
    }
  }

  @Test
  void anExpressionThatAsksForAFieldGetsThatOfAnUploadToo() {
    String login = "--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\nabc\r\n--b--\r\n";
    app.send("POST", "/expression", BODY, FORM);
    assertThat(app.send("POST", "/expression", login, UPLOAD).statusCode()).isEqualTo(429);
  }

  private static String upload(int bytes) {
    return "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"f\"\r\n\r\n"
        + "x".repeat(bytes)
        + "\r\n--b--\r\n";
  }
}
