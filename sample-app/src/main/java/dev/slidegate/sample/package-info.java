/** A small bookshop API. Its limits are in application.yml. */
@NullMarked
package dev.slidegate.sample;

import org.jspecify.annotations.NullMarked;
