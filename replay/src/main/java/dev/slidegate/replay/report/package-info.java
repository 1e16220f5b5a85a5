/** The figures as text, JSON and a page. */
@NullMarked
package dev.slidegate.replay.report;

import org.jspecify.annotations.NullMarked;
