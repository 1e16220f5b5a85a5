/** Paces the requests that the application sends, and heeds what their answers ask for. */
@NullMarked
package dev.slidegate.internal.client;

import org.jspecify.annotations.NullMarked;
