/** The WebFlux filter, and the answer to a refusal there. */
@NullMarked
package dev.slidegate.internal.reactive;

import org.jspecify.annotations.NullMarked;
