package dev.slidegate.replay.engine;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked to have replayed.
 *
 * @param key who is counted in the peaks, and by the limits
 * @param limits each is tried by itself
 * @param trustedProxies in place of the configuration's, if there are any
 * @param showKeys whether secret keys are shown in clear, whatever their policies say
 */
public record Options(
    @Nullable Path config,
    List<String> profiles,
    String key,
    List<String> limits,
    List<String> trustedProxies,
    boolean showKeys) {}
