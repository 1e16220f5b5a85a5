/**
 * What all instances know besides their counts: overrides, closed keys, fleet changes. JDK only.
 */
@NullMarked
package dev.slidegate.internal.table;

import org.jspecify.annotations.NullMarked;
