/** What Spring MVC adds to the filter, and the answer to a handler's refusal. */
@NullMarked
package dev.slidegate.internal.servlet.mvc;

import org.jspecify.annotations.NullMarked;
