/** What the benchmarks share: contenders, rounds, keys, processes and tables. */
@NullMarked
package dev.slidegate.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
