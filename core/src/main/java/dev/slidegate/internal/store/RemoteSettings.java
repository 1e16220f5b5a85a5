package dev.slidegate.internal.store;

/**
 * What a policy says about its remote store.
 *
 * @param prefetch the most permits that an instance takes in advance for one key
 */
public record RemoteSettings(OnStoreFailure onFailure, int prefetch) {}
