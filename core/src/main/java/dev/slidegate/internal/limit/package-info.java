/** Limits, their rates, and the parser for their text. JDK only. */
@NullMarked
package dev.slidegate.internal.limit;

import org.jspecify.annotations.NullMarked;
