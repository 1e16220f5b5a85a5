/** Fair shares and the adaptive limit, mostly simulated on a manual clock. */
@NullMarked
package dev.slidegate.benchmarks.sharing;

import org.jspecify.annotations.NullMarked;
