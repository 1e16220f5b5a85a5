/** What Slidegate reads from the application's handlers and error pages. */
@NullMarked
package dev.slidegate.internal.http.handler;

import org.jspecify.annotations.NullMarked;
