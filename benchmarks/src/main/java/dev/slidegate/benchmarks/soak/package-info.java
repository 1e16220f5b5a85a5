/** A long mixed load on the sample. */
@NullMarked
package dev.slidegate.benchmarks.soak;

import org.jspecify.annotations.NullMarked;
