/** Runs scripts on the application's Redis: connecting, batching, timeouts and recovery. */
@NullMarked
package dev.slidegate.internal.redis.link;

import org.jspecify.annotations.NullMarked;
