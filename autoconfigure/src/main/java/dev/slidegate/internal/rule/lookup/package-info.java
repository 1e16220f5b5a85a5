/** The look-up of the limit of a key: {@code limit-from}, its tier and its calendar. */
@NullMarked
package dev.slidegate.internal.rule.lookup;

import org.jspecify.annotations.NullMarked;
