package dev.slidegate.internal.expression;

import dev.slidegate.internal.call.Call;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/*
 * A short cut for the usual look-up, one call such as @plans.of(#key). SpEL's compiler takes no
 * bean reference, and its interpreter describes every argument's type anew on each call.
 *
 * It applies only where SpEL has no choice to make: the bean has one method of that name, and the
 * arguments need no conversion. Anything else goes to SpEL, so both give the same result.
 */
final class BeanCall implements Variables.Reader {
  private final BeanFactory beans;
  private final String beanName;
  private final String methodName;
  private final List<Variables.Reader> arguments;
  private final Variables.Reader interpreted;
  private volatile @Nullable Target target;

  private volatile @Nullable Object singleton;

  /** The method is null if SpEL has to find it. */
  private record Target(Class<?> type, @Nullable Method method, List<Class<?>> parameters) {}

  private BeanCall(
      BeanFactory beans,
      String beanName,
      String methodName,
      List<Variables.Reader> arguments,
      Variables.Reader interpreted) {
    this.beans = beans;
    this.beanName = beanName;
    this.methodName = methodName;
    this.arguments = arguments;
    this.interpreted = interpreted;
  }

  /** Gives the interpreted reader back for an expression of any other shape. */
  static Variables.Reader of(
      SpelNode root,
      Map<String, Variables.Reader> variables,
      BeanFactory beans,
      Variables.Reader interpreted) {
    if (!(root instanceof CompoundExpression
        && root.getChildCount() == 2
        && root.getChild(0) instanceof BeanReference bean
        && bean.toStringAST().matches("@\\w+")
        && root.getChild(1) instanceof MethodReference method)) {
      return interpreted;
    }
    List<Variables.Reader> arguments = new ArrayList<>();
    for (int i = 0; i < method.getChildCount(); i++) {
      if (!(method.getChild(i) instanceof VariableReference variable)) {
        return interpreted;
      }
      arguments.add(Objects.requireNonNull(variables.get(variable.toStringAST().substring(1))));
    }
    return new BeanCall(
        beans,
        bean.toStringAST().substring(1),
        method.getName(),
        List.copyOf(arguments),
        interpreted);
  }

  @Override
  public @Nullable Object read(Call call) {
    Target known = target;
    if (known != null && known.method == null) {
      return interpreted.read(call);
    }
    Object bean = bean();
    if (known == null || known.type != bean.getClass()) {
      known = find(bean.getClass());
      target = known;
    }
    if (known.method == null) {
      return interpreted.read(call);
    }
    @Nullable Object[] values = new Object[arguments.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = arguments.get(i).read(call);
      if (!known.parameters.get(i).isInstance(values[i])) {
        return interpreted.read(call);
      }
    }
    return ReflectionUtils.invokeMethod(known.method, bean, values);
  }

  private Object bean() {
    Object bean = singleton;
    if (bean == null) {
      bean = beans.getBean(beanName);
      singleton = beans.isSingleton(beanName) ? bean : null;
    }
    return bean;
  }

  private Target find(Class<?> type) {
    List<Method> named =
        Arrays.stream(type.getMethods())
            .filter(method -> method.getName().equals(methodName))
            .toList();
    Method only = named.size() == 1 ? named.get(0) : null;
    if (only == null
        || only.getParameterCount() != arguments.size()
        || only.isVarArgs()
        || !only.trySetAccessible()) {
      return new Target(type, null, List.of());
    }
    // SpEL converts the elements of a collection or a map to those of the parameter.
    boolean generic =
        Arrays.stream(ClassUtils.getUserClass(type).getMethods())
            .filter(method -> method.getName().equals(methodName))
            .flatMap(method -> Arrays.stream(method.getGenericParameterTypes()))
            .anyMatch(parameter -> !(parameter instanceof Class));
    return new Target(
        type,
        generic ? null : only,
        Arrays.stream(only.getParameterTypes())
            .<Class<?>>map(ClassUtils::resolvePrimitiveIfNecessary)
            .toList());
  }
}
