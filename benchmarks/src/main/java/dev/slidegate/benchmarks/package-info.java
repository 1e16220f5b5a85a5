/** Slidegate and its peers, measured side by side. Run them with {@code benchmarks/run}. */
@NullMarked
package dev.slidegate.benchmarks;

import org.jspecify.annotations.NullMarked;
