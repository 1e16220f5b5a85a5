/** The servlet filter, the client's address, the headers and the 429. */
@NullMarked
package dev.slidegate.internal.servlet;

import org.jspecify.annotations.NullMarked;
