package dev.slidegate.internal.redis;

import dev.slidegate.internal.limit.Algorithm;
import dev.slidegate.internal.text.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.DigestUtils;

/** An algorithm's Lua program, joined from its resources. */
record Script(String text, String sha1) {
  private static final Map<Algorithm, Script> ALL =
      Arrays.stream(Algorithm.values())
          .collect(Collectors.toUnmodifiableMap(Function.identity(), Script::load));

  static Script of(Algorithm algorithm) {
    return Objects.requireNonNull(ALL.get(algorithm));
  }

  /** Whether a call failed because the server has lost its scripts, and so needs the text. */
  static boolean isUnknown(Throwable failure) {
    return String.valueOf(NestedExceptionUtils.getMostSpecificCause(failure).getMessage())
        .startsWith("NOSCRIPT");
  }

  private static Script load(Algorithm algorithm) {
    Stream<String> parts =
        algorithm.isBucket()
            ? Stream.of("prelude", "bucket", Names.of(algorithm), "decide")
            : Stream.of("prelude", Names.of(algorithm), "decide");
    String text = parts.map(Script::read).collect(Collectors.joining("\n"));
    return new Script(text, DigestUtils.sha1DigestAsHex(text));
  }

  private static String read(String name) {
    try {
      return new ClassPathResource(name + ".lua", Script.class)
          .getContentAsString(StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
