/**
 * Turns properties into policies and beans. Applications may name {@link
 * dev.slidegate.autoconfigure.SlidegateAutoConfiguration}, to order or exclude it.
 */
@NullMarked
package dev.slidegate.autoconfigure;

import org.jspecify.annotations.NullMarked;
