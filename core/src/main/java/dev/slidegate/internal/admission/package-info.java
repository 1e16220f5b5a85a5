/** Decides a call's charges all or nothing, and ends the call. JDK only. */
@NullMarked
package dev.slidegate.internal.admission;

import org.jspecify.annotations.NullMarked;
