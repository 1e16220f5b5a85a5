/** What a policy does about single keys: overrides, pauses, bans, places and events. */
@NullMarked
package dev.slidegate.internal.policy.keys;

import org.jspecify.annotations.NullMarked;
