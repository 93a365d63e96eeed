/** A small HTTP/1.1 server on Netty, which knows nothing of limits. Not public API. */
@NullMarked
package dev.weir.server.http;

import org.jspecify.annotations.NullMarked;
