/**
 * The peers store: instances form a cluster and share their counts, with no server. Start at {@link
 * dev.weir.peers.PeersStore}.
 */
@NullMarked
package dev.weir.peers;

import org.jspecify.annotations.NullMarked;
