package dev.slidegate.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.internal.call.Call;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.util.ReflectionUtils;

/** The short cut for one call of a bean gives what SpEL gives. */
class BeanCallTest {
  static class Plans {
    public String of(String key) {
      return "plan of " + key;
    }

    public long twice(long number) {
      return 2 * number;
    }

    public String either(String text) {
      return "text";
    }

    public String either(Integer number) {
      return "number";
    }

    public String first(List<String> texts) {
      return texts.get(0).trim();
    }

    public String fail(String key) {
      throw new ArithmeticException(key);
    }

    void handler(Object value) {}
  }

  private static ParsedExpression parse(String text) {
    DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
    beans.registerSingleton("plans", new Plans());
    return new Expressions(beans, true)
        .parse(
            text,
            Variables.ofMethod(
                "handler",
                List.of(ReflectionUtils.findMethod(Plans.class, "handler", Object.class))));
  }

  private static Object outcome(ParsedExpression expression, Object argument) {
    try {
      return expression.value(Call.of(null, new Object[] {argument}));
    } catch (RuntimeException e) {
      return e.getClass();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"of", "twice", "either", "first", "fail", "missing"})
  void forEveryKindOfArgument(String method) {
    ParsedExpression direct = parse("@plans." + method + "(#value)");
    ParsedExpression interpreted = parse("true ? @plans." + method + "(#value) : null");
    assertThat(direct.reader()).isInstanceOf(BeanCall.class);

    for (Object argument :
        Arrays.asList("acme", "7", 7, 7L, null, List.of(1), Optional.of("acme"), "again")) {
      assertThat(outcome(direct, argument))
          .as("%s", argument)
          .isEqualTo(outcome(interpreted, argument));
    }
  }
}
