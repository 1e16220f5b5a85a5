package dev.slidegate.internal.rule;

import dev.slidegate.internal.admission.Ending;
import dev.slidegate.internal.call.Call;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What {@code final-cost} has said of a stream so far. It stands for the result in the stream's
 * {@link Ending}, and keeps no element but the last.
 */
public final class StreamCosts {
  private final List<FinalCosts> asked;
  private final Call call;
  private final Map<FinalCosts, Object> answers = new ConcurrentHashMap<>();
  private volatile @Nullable Object last;

  public StreamCosts(List<Rule> rules, Call call) {
    this.asked = rules.stream().map(Rule::finalCosts).filter(FinalCosts::readsResult).toList();
    this.call = call;
  }

  public void next(Object element) {
    last = element;
    for (FinalCosts each : asked) {
      Object answer = each.answerOrNull(call.endedBy(Ending.of(element, null)));
      if (answer != null) {
        answers.put(each, answer);
      }
    }
  }

  @Nullable Object last() {
    return last;
  }

  @Nullable Object lastAnswer(FinalCosts of) {
    return answers.get(of);
  }
}
