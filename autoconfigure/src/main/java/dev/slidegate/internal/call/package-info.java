/** What the aspect and the filter share: the key, cost, tier and condition of one call. */
@NullMarked
package dev.slidegate.internal.call;

import org.jspecify.annotations.NullMarked;
