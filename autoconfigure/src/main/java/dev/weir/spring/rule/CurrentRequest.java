package dev.weir.spring.rule;

import org.jspecify.annotations.Nullable;

/** Finds the request that the calling thread serves. */
@FunctionalInterface
public interface CurrentRequest {

  /** Its tab, or null if the thread serves none. */
  @Nullable Tab tab();
}
