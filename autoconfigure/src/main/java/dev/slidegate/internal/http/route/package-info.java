/** Which policies a method and a path fall under. */
@NullMarked
package dev.slidegate.internal.http.route;

import org.jspecify.annotations.NullMarked;
