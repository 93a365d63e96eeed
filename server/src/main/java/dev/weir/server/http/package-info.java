/** A small HTTP/1.1 server on Netty, which knows nothing of limits. */
@NullMarked
package dev.weir.server.http;

import org.jspecify.annotations.NullMarked;
