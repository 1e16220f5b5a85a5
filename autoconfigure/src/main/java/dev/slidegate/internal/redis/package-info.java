/**
 * The Redis store. A decision goes from {@code RedisStore} through the {@code Batcher} and a {@code
 * Link} to a script; the {@code Breaker} owns the link, and says when there is none.
 */
@NullMarked
package dev.slidegate.internal.redis;

import org.jspecify.annotations.NullMarked;
