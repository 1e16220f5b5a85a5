/** All that any shared store needs, over a {@link dev.slidegate.internal.fleet.Backend}. */
@NullMarked
package dev.slidegate.internal.fleet;

import org.jspecify.annotations.NullMarked;
