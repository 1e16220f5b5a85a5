/** The memory store: a bounded table of keys that expire. JDK only. */
@NullMarked
package dev.slidegate.internal.memory;

import org.jspecify.annotations.NullMarked;
