/** Reading a request's parameters without taking its body from the handler. */
@NullMarked
package dev.slidegate.internal.servlet.form;

import org.jspecify.annotations.NullMarked;
