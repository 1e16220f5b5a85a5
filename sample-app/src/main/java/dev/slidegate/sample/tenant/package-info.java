/** An API for other businesses, whose plans stand in a database and whose callers carry a JWT. */
@NullMarked
package dev.slidegate.sample.tenant;

import org.jspecify.annotations.NullMarked;
