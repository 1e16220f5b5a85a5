/**
 * Redis as a {@link dev.slidegate.internal.fleet.Backend}: its clients, its keys, and the calls of
 * its scripts.
 */
@NullMarked
package dev.slidegate.internal.redis;

import org.jspecify.annotations.NullMarked;
