/** Policies by name, all-or-nothing decisions, waiting and counts. JDK only. */
@NullMarked
package dev.slidegate.internal.registry;

import org.jspecify.annotations.NullMarked;
