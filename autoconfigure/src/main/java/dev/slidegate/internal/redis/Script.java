package dev.slidegate.internal.redis;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.DigestUtils;

/** A Lua program that returns one string. */
record Script(String text, String sha1) {
  private static final String FOLDER = "dev/slidegate/internal/redis/";

  static Script of(String text) {
    return new Script(text, DigestUtils.sha1DigestAsHex(text));
  }

  /** The script in one resource. */
  static Script named(String name) {
    return of(source(name));
  }

  /** The text of {@code dev/slidegate/internal/redis/<name>.lua}. */
  static String source(String name) {
    try {
      return new ClassPathResource(FOLDER + name + ".lua", Script.class.getClassLoader())
          .getContentAsString(StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
