package dev.weir;

/** How a policy counts use against its limits. */
public enum Algorithm {
  /**
   * Starts full and refills continuously, losing no fraction. A first period can admit the burst
   * plus the amount.
   */
  TOKEN_BUCKET,

  /** No span of one period ever admits more than the amount. */
  SLIDING_LOG,

  /** The amount per window. Windows count from the Unix epoch, so a day ends at 00:00 UTC. */
  FIXED_WINDOW
}
