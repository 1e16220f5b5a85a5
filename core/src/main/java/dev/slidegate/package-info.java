/**
 * Slidegate's public API. Annotate methods with {@link dev.slidegate.RateLimited}, or inject {@link
 * dev.slidegate.WindowRegistry}. No other package is meant for applications.
 */
@NullMarked
package dev.slidegate;

import org.jspecify.annotations.NullMarked;
