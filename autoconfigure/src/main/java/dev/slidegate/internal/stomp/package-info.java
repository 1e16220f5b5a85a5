/** Gives a STOMP message its keys, and tells its sender of a refusal. */
@NullMarked
package dev.slidegate.internal.stomp;

import org.jspecify.annotations.NullMarked;
