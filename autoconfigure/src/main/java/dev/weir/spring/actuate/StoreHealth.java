package dev.weir.spring.actuate;

import dev.weir.StoreState;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The {@code weir} component of health, in no version of Boot's types.
 *
 * @param status {@code UP} or {@code DEGRADED}. Boot leaves a status that it does not know out of
 *     the application's, and answers it with 200.
 */
public record StoreHealth(String status, Map<String, Object> details) {

  public static StoreHealth of(StoreState state) {
    Map<String, Object> details = new LinkedHashMap<>();
    details.put("store", state.type());
    if (state.shared()) {
      details.put("openBreakers", state.openBreakers());
    }
    if (!state.members().isEmpty()) {
      details.put("members", state.members().size());
    }
    return new StoreHealth(state.degraded() ? "DEGRADED" : "UP", details);
  }
}
