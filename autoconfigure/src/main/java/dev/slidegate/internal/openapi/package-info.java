/** Shows each limit in the OpenAPI operations that it covers. */
@NullMarked
package dev.slidegate.internal.openapi;

import org.jspecify.annotations.NullMarked;
