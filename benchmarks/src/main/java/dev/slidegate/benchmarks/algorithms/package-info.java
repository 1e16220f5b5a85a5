/** What each algorithm admits, and whether a limiter keeps its promise. */
@NullMarked
package dev.slidegate.benchmarks.algorithms;

import org.jspecify.annotations.NullMarked;
