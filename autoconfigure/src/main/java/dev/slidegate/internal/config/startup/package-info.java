/** What Slidegate says about its configuration when an application starts or is built. */
@NullMarked
package dev.slidegate.internal.config.startup;

import org.jspecify.annotations.NullMarked;
