/** What is sent to the deciding script, under which names, and what it replies. */
@NullMarked
package dev.slidegate.internal.redis.script;

import org.jspecify.annotations.NullMarked;
