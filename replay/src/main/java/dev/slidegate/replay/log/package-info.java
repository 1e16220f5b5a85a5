/** From files to requests in time order. */
@NullMarked
package dev.slidegate.replay.log;

import org.jspecify.annotations.NullMarked;
