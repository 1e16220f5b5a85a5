package dev.slidegate.internal.http;

import java.util.regex.Pattern;

/** A filter counts as one for CORS if it has that word in the name of its bean or its class. */
public final class CorsNames {
  private static final Pattern CORS = Pattern.compile("^cors|Cors|CORS");

  private CorsNames() {}

  public static boolean isCors(String beanName, Object filter) {
    return CORS.matcher(beanName).find() || CORS.matcher(filter.getClass().getSimpleName()).find();
  }
}
