package dev.slidegate.internal.actuate.web;

import dev.slidegate.internal.admission.Admission;
import dev.slidegate.internal.http.RequestState;
import dev.slidegate.internal.store.Cause;
import dev.slidegate.internal.text.Names;
import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationFilter;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Says on a request's span who refused it. The tags are of high cardinality, so no meter gets them.
 *
 * @param <C> the web stack's context of a request's observation
 */
public final class RefusalTags<C extends Observation.Context> implements ObservationFilter {
  private final Class<C> type;
  private final BiFunction<C, String, @Nullable Object> attributes;

  public RefusalTags(Class<C> type, BiFunction<C, String, @Nullable Object> attributes) {
    this.type = type;
    this.attributes = attributes;
  }

  @Override
  public Observation.Context map(Observation.Context context) {
    Admission refusal =
        type.isInstance(context)
                && attributes.apply(type.cast(context), RequestState.ATTRIBUTE)
                    instanceof RequestState state
            ? state.refusal()
            : null;
    Cause cause = refusal == null ? null : refusal.decisive().cause();
    if (refusal != null && cause != null) {
      context.addHighCardinalityKeyValues(
          KeyValues.of(
              "slidegate.policy",
              refusal.policy(),
              "slidegate.reason",
              Names.of(cause),
              "slidegate.key",
              refusal.decisiveCharge().label()));
    }
    return context;
  }
}
