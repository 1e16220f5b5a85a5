/** Overrides, closed keys, fleet changes and sent events, shared through Redis. */
@NullMarked
package dev.slidegate.internal.redis.shared;

import org.jspecify.annotations.NullMarked;
