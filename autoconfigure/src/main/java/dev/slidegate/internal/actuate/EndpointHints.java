package dev.slidegate.internal.actuate;

import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/** What a native image must keep: the dashboard's files, and the records that become JSON. */
public final class EndpointHints implements RuntimeHintsRegistrar {
  @Override
  public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
    hints.resources().registerPattern(Dashboard.FOLDER + "*");
    new BindingReflectionHintsRegistrar()
        .registerReflectionHints(
            hints.reflection(),
            Reports.Overview.class,
            PolicyReport.class,
            PolicyBrief.class,
            HistoryReport.class,
            SlidegateEndpoint.Message.class);
  }
}
