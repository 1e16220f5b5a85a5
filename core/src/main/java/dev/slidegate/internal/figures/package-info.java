/** What the instances tell each other of their traffic, and a day of it by the minute. */
@NullMarked
package dev.slidegate.internal.figures;

import org.jspecify.annotations.NullMarked;
