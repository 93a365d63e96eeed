package dev.weir.benchmarks.paths;

import org.jspecify.annotations.Nullable;

/** What one client sends. Its address is only ever text. */
record Visitor(String address, String path, @Nullable String token) {
  static final String TOKEN_HEADER = "API_KEY";

  /** An even address, which leaves the odd ones between the clients for a whitelist. */
  static Visitor ipv4(int client) {
    return at(ipv4Text(2 * client));
  }

  /** Each in a /64 of its own, spelled in full as Tomcat does. */
  static Visitor ipv6(int client) {
    return at("2001:db8:85a3:%x:1319:8a2e:370:7348".formatted(client));
  }

  static Visitor at(String address) {
    return new Visitor(address, "/api/books", null);
  }

  static String ipv4Text(int number) {
    return "198.18." + number / 256 + "." + number % 256;
  }
}
