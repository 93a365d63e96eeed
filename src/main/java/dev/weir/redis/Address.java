package dev.weir.redis;

/** A server as Sentinel or a Cluster names it. */
record Address(String host, int port) {
  /** A Cluster node may leave the host out, to mean the one that it was reached at. */
  static Address of(String host, int port, String askedHost) {
    return new Address(host.isEmpty() || host.equals("?") ? askedHost : host, port);
  }
}
