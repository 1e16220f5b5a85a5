package dev.slidegate.internal.expression;

import dev.slidegate.internal.text.Names;
import dev.slidegate.internal.text.SettingException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;

/** Parses SpEL once, and checks every name in it without creating a bean. */
public final class Expressions {
  private final SpelExpressionParser parser = new SpelExpressionParser();
  private final StandardEvaluationContext shared = new StandardEvaluationContext();
  private final ListableBeanFactory beans;
  private final boolean allBeansPresent;

  /**
   * Creates a parser whose expressions see these beans.
   *
   * @param allBeansPresent false in a test slice, where a missing bean fails only the call that
   *     needs it
   */
  public Expressions(ConfigurableListableBeanFactory beans, boolean allBeansPresent) {
    this.beans = beans;
    this.allBeansPresent = allBeansPresent;
    shared.setBeanResolver(new BeanFactoryResolver(beans));
    shared.setTypeLocator(new StandardTypeLocator(beans.getBeanClassLoader()));
  }

  public ParsedExpression parse(String text, Variables variables) {
    SpelExpression expression;
    try {
      expression = parser.parseRaw(text);
    } catch (ParseException | IllegalStateException e) {
      String cause = e instanceof ParseException parse ? parse.getSimpleMessage() : e.getMessage();
      throw new SettingException(
          "does not parse (" + cause + ")",
          "Write a SpEL expression such as #user.id or @plans.of(#key), with no #{ } around it.");
    }
    Map<String, Variables.Reader> readers = new HashMap<>();
    check(expression.getAST(), variables, readers, true);
    if (expression.getAST() instanceof VariableReference) {
      return new ParsedExpression(readers.keySet(), readers.values().iterator().next());
    }
    Variables.Reader interpreted =
        call -> expression.getValue(new CallContext(shared, readers, call));
    return new ParsedExpression(
        readers.keySet(), BeanCall.of(expression.getAST(), readers, beans, interpreted));
  }

  /**
   * Walks the tree and collects a reader for each variable.
   *
   * @param atRoot whether a bare name here would be looked up on the root object, which is null
   */
  private void check(
      SpelNode node, Variables variables, Map<String, Variables.Reader> readers, boolean atRoot) {
    String source = node.toStringAST();
    if (node instanceof VariableReference && (atRoot || !source.equals("#this"))) {
      readers.put(source.substring(1), variables.reader(source.substring(1)));
    } else if (node instanceof BeanReference) {
      checkBean(source.substring(1).replace("'", ""));
    } else if (node instanceof FunctionReference
        || node instanceof Assign
        || (atRoot && isMember(node))) {
      throw new SettingException(
          "has " + source + ", a name that stands for nothing here",
          "Start an argument with # and a bean with @, and put text in single quotes.");
    }
    boolean perElement = node instanceof Selection || node instanceof Projection;
    for (int i = 0; i < node.getChildCount(); i++) {
      SpelNode child = node.getChild(i);
      boolean follows = node instanceof CompoundExpression && i > 0;
      boolean mapKey = node instanceof Indexer || (node instanceof InlineMap && i % 2 == 0);
      if ((follows || mapKey) && isMember(child)) {
        for (int argument = 0; argument < child.getChildCount(); argument++) {
          check(child.getChild(argument), variables, readers, atRoot);
        }
      } else {
        check(child, variables, readers, atRoot && !perElement);
      }
    }
  }

  private static boolean isMember(SpelNode node) {
    return node instanceof PropertyOrFieldReference || node instanceof MethodReference;
  }

  private void checkBean(String name) {
    if (allBeansPresent && !beans.containsBean(name)) {
      throw new SettingException(
          "uses @" + name + ", and there is no bean of that name",
          Names.nearest(name, List.of(beans.getBeanDefinitionNames()))
              .map(near -> "Did you mean @" + near + "?")
              .orElse("Declare the bean, or correct its name."));
    }
  }
}
