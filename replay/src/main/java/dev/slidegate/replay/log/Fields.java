package dev.slidegate.replay.log;

import java.util.Map;
import java.util.Set;

/**
 * What to read from each line. Headers are named in lower case.
 *
 * @param headers those that some policy reads
 * @param forwardingHeader the one in which proxies name the client
 * @param jsonNames for JSON lines, the fields that the user has named
 */
public record Fields(Set<String> headers, String forwardingHeader, Map<String, String> jsonNames) {}
