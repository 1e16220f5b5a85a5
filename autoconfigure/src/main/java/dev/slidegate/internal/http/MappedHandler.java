package dev.slidegate.internal.http;

import java.math.BigInteger;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;

/**
 * The method that a request is mapped to, with its own pattern's variables. Spring converts many
 * spellings to one integer or UUID, such as 7, 07 and 0x7, and each would otherwise be a fresh key.
 */
public record MappedHandler(HandlerMethod method, Map<?, ?> variables) {
  private static final Set<Class<?>> CONVERTED =
      Set.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class, UUID.class);
  private static final Pattern USUAL =
      Pattern.compile("0|-?[1-9][0-9]*+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  /** Whether the handler could take the text for a value that is usually spelt otherwise. */
  public static boolean mayBeUnusual(String text) {
    return text.chars().allMatch(MappedHandler::mayBeInNumber) && !USUAL.matcher(text).matches();
  }

  private static boolean mayBeInNumber(int character) {
    return Character.digit(character, 16) >= 0
        || character <= ' '
        || Character.isWhitespace(character)
        || "+-#xX".indexOf(character) >= 0;
  }

  /** A policy's pattern may give the variable another name than the handler's does. */
  public String usualPathValue(String name, String text) {
    Predicate<String> named =
        text.equals(variables.get(name))
            ? name::equals
            : other -> text.equals(variables.get(other));
    return usual(
        text,
        parameter -> {
          PathVariable variable = parameter.getParameterAnnotation(PathVariable.class);
          return variable != null && named.test(nameOf(parameter, variable.name()));
        });
  }

  /** Spring takes a simple parameter that is not bound otherwise as a request parameter. */
  public String usualParam(String name, String text) {
    return usual(
        text,
        parameter -> {
          RequestParam param = parameter.getParameterAnnotation(RequestParam.class);
          return !parameter.hasParameterAnnotation(PathVariable.class)
              && name.equals(nameOf(parameter, param == null ? "" : param.name()));
        });
  }

  private String usual(String text, Predicate<MethodParameter> takesIt) {
    for (MethodParameter parameter : method.getMethodParameters()) {
      Class<?> type =
          ClassUtils.resolvePrimitiveIfNecessary(
              parameter.nestedIfOptional().getNestedParameterType());
      if (CONVERTED.contains(type) && takesIt.test(parameter)) {
        try {
          return Objects.toString(
              DefaultConversionService.getSharedInstance().convert(text, type), text);
        } catch (ConversionException e) {
          return text; // Spring will refuse it too.
        }
      }
    }
    return text;
  }

  private static String nameOf(MethodParameter parameter, String declared) {
    if (!declared.isEmpty()) {
      return declared;
    }
    MethodParameter own = parameter.clone();
    own.initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
    return Objects.requireNonNullElse(own.getParameterName(), "");
  }
}
