package dev.weir;

import org.jspecify.annotations.Nullable;

/**
 * A shared store did not answer in time, or answered with an error. Decisions never throw this:
 * they follow the policy's {@link OnFailure}. {@link RateLimiter#reset} does.
 */
public final class StoreUnavailableException extends RuntimeException {
  /** Takes no stack trace: an outage may raise one for every request. */
  public StoreUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause, false, false);
  }
}
