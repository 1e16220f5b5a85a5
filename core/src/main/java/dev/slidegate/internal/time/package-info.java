/** The clock and the timer. JDK only. */
@NullMarked
package dev.slidegate.internal.time;

import org.jspecify.annotations.NullMarked;
