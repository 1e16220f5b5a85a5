package dev.slidegate.internal.servlet.form;

import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** The largest form that the server would parse, and so the largest that is kept in its place. */
public record FormLimits(int maxBytes, int maxFields) {

  public static FormLimits of(PropertyResolver properties) {
    long bytes =
        DataSize.parse(
                firstOf(
                        properties,
                        "2MB",
                        "server.tomcat.max-http-form-post-size",
                        "server.jetty.max-http-form-post-size")
                    .toUpperCase(Locale.ROOT))
            .toBytes();
    long fields =
        Long.parseLong(
            firstOf(
                properties,
                "10000",
                "server.tomcat.max-parameter-count",
                "server.jetty.max-form-keys"));
    return new FormLimits(bounded(bytes), bounded(fields));
  }

  private static String firstOf(PropertyResolver properties, String otherwise, String... names) {
    return Stream.of(names)
        .map(properties::getProperty)
        .filter(StringUtils::hasText)
        .findFirst()
        .orElse(otherwise)
        .strip();
  }

  /** A negative limit is none. */
  private static int bounded(long limit) {
    return (int) Math.min(limit < 0 ? Long.MAX_VALUE : limit, Integer.MAX_VALUE - 8);
  }
}
