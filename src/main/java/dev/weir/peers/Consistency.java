package dev.weir.peers;

/** Who decides on a key in a {@link PeersStore}. */
public enum Consistency {
  /** The one node that owns the key. Exact while membership is stable. */
  OWNER,

  /** Every node, at once and from its own view. No network is on the request's path. */
  EVENTUAL
}
