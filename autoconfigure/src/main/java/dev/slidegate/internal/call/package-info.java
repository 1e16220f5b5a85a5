/** What keys and expressions may look at: a call, and its HTTP request. */
@NullMarked
package dev.slidegate.internal.call;

import org.jspecify.annotations.NullMarked;
