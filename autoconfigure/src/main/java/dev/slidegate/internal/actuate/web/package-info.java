/** What the endpoint needs from a web stack that an actuator operation cannot do itself. */
@NullMarked
package dev.slidegate.internal.actuate.web;

import org.jspecify.annotations.NullMarked;
