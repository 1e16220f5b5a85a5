/** The algorithms: one key's usage over one window. JDK only. */
@NullMarked
package dev.slidegate.internal.window;

import org.jspecify.annotations.NullMarked;
