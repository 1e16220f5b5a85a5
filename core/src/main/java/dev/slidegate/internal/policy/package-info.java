/** The catalogue of policies, their settings and their counts. JDK only. */
@NullMarked
package dev.slidegate.internal.policy;

import org.jspecify.annotations.NullMarked;
