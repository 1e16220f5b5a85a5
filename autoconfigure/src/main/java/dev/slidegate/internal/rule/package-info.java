/** From one call to its charges. */
@NullMarked
package dev.slidegate.internal.rule;

import org.jspecify.annotations.NullMarked;
