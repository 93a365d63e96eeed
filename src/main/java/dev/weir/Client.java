package dev.weir;

import dev.weir.Replica.Change;

/** Names one account on every {@link Replica}. */
record Client(String policy, Algorithm algorithm, String key) {
  Client(Change change) {
    this(change.policy(), change.algorithm(), change.key());
  }
}
