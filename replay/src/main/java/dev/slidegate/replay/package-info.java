/** The command that runs an access log through the engine. None of it is an API. */
@NullMarked
package dev.slidegate.replay;

import org.jspecify.annotations.NullMarked;
