package dev.slidegate.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;

/**
 * Marks a {@code @WebMvcTest}. A slice leaves out most beans, so an expression that names one of
 * them fails only the call that needs it, rather than the start of every slice.
 */
@AutoConfiguration
final class SliceAutoConfiguration {}
