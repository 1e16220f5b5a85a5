/** The speed and size of decisions in memory. */
@NullMarked
package dev.slidegate.benchmarks.memory;

import org.jspecify.annotations.NullMarked;
