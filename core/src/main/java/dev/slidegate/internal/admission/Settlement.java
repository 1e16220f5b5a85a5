package dev.slidegate.internal.admission;

import java.util.function.ToLongFunction;

/**
 * What a charge comes to, once it is known how its call ended.
 *
 * @param finalCost gives from 0, which returns all, to the highest count, and does not throw
 * @param provisional whether {@code count} may give the whole charge back
 */
public record Settlement(ToLongFunction<Ending> finalCost, boolean provisional) {}
