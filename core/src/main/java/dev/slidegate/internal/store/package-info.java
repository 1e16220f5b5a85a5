/** What every store offers, and what it answers. JDK only. */
@NullMarked
package dev.slidegate.internal.store;

import org.jspecify.annotations.NullMarked;
