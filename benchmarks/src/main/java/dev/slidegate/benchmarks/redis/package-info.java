/** Decisions on Redis. */
@NullMarked
package dev.slidegate.benchmarks.redis;

import org.jspecify.annotations.NullMarked;
