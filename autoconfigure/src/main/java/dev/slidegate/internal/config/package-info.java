/** Reads the {@code slidegate} properties as people type them, and checks them. */
@NullMarked
package dev.slidegate.internal.config;

import org.jspecify.annotations.NullMarked;
