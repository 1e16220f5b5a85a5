/** The servlet filter. */
@NullMarked
package dev.slidegate.internal.servlet;

import org.jspecify.annotations.NullMarked;
