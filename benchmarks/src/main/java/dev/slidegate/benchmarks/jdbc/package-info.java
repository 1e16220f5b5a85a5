/** Decisions on PostgreSQL. */
@NullMarked
package dev.slidegate.benchmarks.jdbc;

import org.jspecify.annotations.NullMarked;
