/** Queues of waiting callers, their deadlines and their bounds. JDK only. */
@NullMarked
package dev.slidegate.internal.waiting;

import org.jspecify.annotations.NullMarked;
