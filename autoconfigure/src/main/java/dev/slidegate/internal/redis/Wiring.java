package dev.slidegate.internal.redis;

import dev.slidegate.internal.redis.link.Connection;
import dev.slidegate.internal.redis.script.KeyNames;
import dev.slidegate.internal.redis.script.Requests;
import dev.slidegate.internal.redis.script.ScriptClock;
import java.util.concurrent.ScheduledExecutorService;

/**
 * What the classes of one policy's store reach Redis with.
 *
 * @param thread for background work that does not block
 */
record Wiring(
    Connection connection,
    RoundTrips redis,
    Requests requests,
    KeyNames names,
    ScriptClock clock,
    ScheduledExecutorService thread) {}
