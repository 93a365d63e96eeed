package dev.weir;

/** What a policy decides while its shared store cannot be reached. */
public enum OnFailure {
  /**
   * Each instance enforces the limits alone. Keys that it last saw refused stay refused until their
   * time.
   */
  LOCAL,

  /** Admits everyone. */
  ALLOW,

  /** Refuses everyone. */
  DENY
}
