/** The aspect behind {@link dev.slidegate.RateLimited}. */
@NullMarked
package dev.slidegate.internal.aop;

import org.jspecify.annotations.NullMarked;
