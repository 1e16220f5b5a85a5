/**
 * A SQL database as a {@link dev.slidegate.internal.fleet.Backend}: it runs the windows of memory
 * on locked rows.
 */
@NullMarked
package dev.slidegate.internal.jdbc;

import org.jspecify.annotations.NullMarked;
