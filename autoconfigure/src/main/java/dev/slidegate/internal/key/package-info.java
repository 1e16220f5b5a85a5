/** The forms of a key. */
@NullMarked
package dev.slidegate.internal.key;

import org.jspecify.annotations.NullMarked;
