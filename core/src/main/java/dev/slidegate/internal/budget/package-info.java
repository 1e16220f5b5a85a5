/** The memory that all policies share. JDK only. */
@NullMarked
package dev.slidegate.internal.budget;

import org.jspecify.annotations.NullMarked;
