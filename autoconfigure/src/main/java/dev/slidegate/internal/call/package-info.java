/** What keys and expressions may look at: a call, and its request or message. */
@NullMarked
package dev.slidegate.internal.call;

import org.jspecify.annotations.NullMarked;
