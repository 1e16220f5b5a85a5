/** Names and numbers as people type them, digests, and the error for a bad setting. JDK only. */
@NullMarked
package dev.slidegate.internal.text;

import org.jspecify.annotations.NullMarked;
