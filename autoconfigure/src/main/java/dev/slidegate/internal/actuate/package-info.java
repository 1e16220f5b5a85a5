/** The meters, the actuator endpoint and its dashboard. */
@NullMarked
package dev.slidegate.internal.actuate;

import org.jspecify.annotations.NullMarked;
