package dev.weir.spring.boot;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * {@code weir.server.*}. Only the sidecar reads these; an application that shares its file accepts
 * them.
 *
 * @param unixSocket the file to listen on, in place of the address and port
 * @param apiSecret what {@code PUT /rate} needs
 */
public record SidecarProperties(
    @DefaultValue("127.0.0.1") String address,
    @DefaultValue("8080") int port,
    @Nullable String unixSocket,
    @Nullable String apiSecret) {

  static final String PREFIX = "weir.server";

  // A record would print the secret.
  @Override
  public String toString() {
    return "SidecarProperties[%s:%d, unixSocket=%s]".formatted(address, port, unixSocket);
  }
}
