package dev.weir.redis;

import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import java.util.List;

/**
 * Where Redis is.
 *
 * @param uris one for a server or for Sentinel; for a Cluster, the seeds. The first has the
 *     credentials and TLS flags of every server that is discovered.
 */
record Servers(List<RedisURI> uris, boolean cluster, SslOptions ssl) {
  RedisURI first() {
    return uris.get(0);
  }

  /** A discovered server, to be reached in the same way as the configured one. */
  RedisURI uriOf(Address address) {
    return RedisURI.Builder.redis(address.host(), address.port())
        .withSsl(first())
        .withAuthentication(first())
        .withDatabase(first().getDatabase())
        .build();
  }
}
