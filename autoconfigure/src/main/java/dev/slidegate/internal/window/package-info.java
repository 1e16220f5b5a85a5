/** Rates, the algorithms that enforce them, and the interface of a store. JDK only. */
@NullMarked
package dev.slidegate.internal.window;

import org.jspecify.annotations.NullMarked;
