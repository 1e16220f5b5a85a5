/** Requests through the filters, on real servers. */
@NullMarked
package dev.slidegate.benchmarks.http;

import org.jspecify.annotations.NullMarked;
