/** The application's configuration and the real engine, on the log's clock. */
@NullMarked
package dev.slidegate.replay.engine;

import org.jspecify.annotations.NullMarked;
