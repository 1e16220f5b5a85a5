/** The servlet filter, and refusals in Spring MVC. */
@NullMarked
package dev.slidegate.internal.servlet;

import org.jspecify.annotations.NullMarked;
