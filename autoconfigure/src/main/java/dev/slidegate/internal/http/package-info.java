/** What every web stack shares: the client's address, the headers and the refusal. */
@NullMarked
package dev.slidegate.internal.http;

import org.jspecify.annotations.NullMarked;
