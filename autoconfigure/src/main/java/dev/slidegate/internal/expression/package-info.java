/** SpEL expressions, their variables and their checks. */
@NullMarked
package dev.slidegate.internal.expression;

import org.jspecify.annotations.NullMarked;
