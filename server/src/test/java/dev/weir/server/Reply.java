package dev.weir.server;

import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

record Reply(int status, Map<String, String> headers, String body) {

  JsonNode json() {
    return JsonMapper.shared().readTree(body);
  }

  /** The status and what a problem says, such as {@code 400 K is missing from the query.} */
  String problem() {
    return status + " " + json().path("detail").asString();
  }
}
