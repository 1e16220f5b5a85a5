/** The data directory: a log of records, whatever they hold. JDK only. */
@NullMarked
package dev.slidegate.internal.disk;

import org.jspecify.annotations.NullMarked;
