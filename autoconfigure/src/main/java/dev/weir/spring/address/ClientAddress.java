package dev.weir.spring.address;

/**
 * Who sent a request.
 *
 * @param key what the client is counted by: {@code 203.0.113.7} or {@code 2001:db8::/64}
 * @param whitelisted whether no limit applies to the client
 */
public record ClientAddress(String key, boolean whitelisted) {}
