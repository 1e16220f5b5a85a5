/** What is counted while a log is replayed. */
@NullMarked
package dev.slidegate.replay.figures;

import org.jspecify.annotations.NullMarked;
