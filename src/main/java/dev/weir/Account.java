package dev.weir;

import dev.weir.Decision.Quota;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the memory store knows of one key under one policy: a count for each period, and the
 * block. Callers hold its monitor.
 */
final class Account {
  private @Nullable Count first;
  private long blockedUntil = Long.MIN_VALUE;

  /** The weight that {@link Accounts} has booked for this account. */
  int bookedWeight;

  /** Set once the account has left its table: whoever still holds it must look the key up again. */
  boolean evicted;

  /** Takes the cost if it fits every limit; else starts the block, if this refusal earns one. */
  Decision acquire(Policy policy, long cost, long now, Runnable refund) {
    List<Limit> limits = policy.limits();
    boolean fits = true;
    boolean canFit = true;
    for (int i = 0; i < limits.size(); i++) {
      Limit limit = limits.get(i);
      fits &= cost <= limit.capacity() - used(limit, now);
      canFit &= cost <= limit.capacity();
    }
    if (now >= blockedUntil) {
      if (fits) {
        take(policy, cost, now);
        return report(limits, 0, now, refund);
      }
      if (canFit && !policy.blockFor().isZero()) {
        blockedUntil = now + policy.blockFor().toMillis();
      }
    }
    return report(limits, cost, now, null);
  }

  Decision peek(Policy policy, long now) {
    return report(policy.limits(), 1, now, null);
  }

  void refund(Policy policy, long cost, long takenAt, long now) {
    blockedUntil = Long.MIN_VALUE;
    for (Limit limit : policy.limits()) {
      Count count = find(limit);
      if (count != null) {
        count.giveBack(cost, takenAt, limit, now);
      }
    }
  }

  /** Whether forgetting this account would change no decision. */
  boolean isIdle(long now) {
    for (Count count = first; count != null; count = count.next) {
      if (now < count.expiresAt()) {
        return false;
      }
    }
    return now >= blockedUntil;
  }

  /** The permits that forgetting this account would free. A blocked key has spent them all. */
  long spent(long now) {
    long most = 0;
    for (Count count = first; count != null; count = count.next) {
      Limit limit = count.charged;
      most = Math.max(most, now < blockedUntil ? limit.capacity() + 1 : count.used(limit, now));
    }
    return most;
  }

  int weight() {
    int weight = 1;
    for (Count count = first; count != null; count = count.next) {
      weight += count.extraWeight();
    }
    return weight;
  }

  private void take(Policy policy, long cost, long now) {
    List<Limit> limits = policy.limits();
    for (int i = 0; i < limits.size(); i++) {
      Limit limit = limits.get(i);
      Count count = find(limit);
      if (count == null) {
        count = add(Count.unused(policy.algorithm(), limit), now);
      }
      count.charged = limit;
      count.take(cost, limit, now);
    }
  }

  /** Where the key stands, and how long {@code wanted} more permits would have to wait. */
  private Decision report(List<Limit> limits, long wanted, long now, @Nullable Runnable refund) {
    long blockedMillis = now < blockedUntil ? blockedUntil - now : 0;
    if (limits.size() == 1) {
      return Decision.of(List.of(quota(limits.get(0), wanted, now)), blockedMillis, refund);
    }
    Quota[] quotas = new Quota[limits.size()];
    for (int i = 0; i < quotas.length; i++) {
      quotas[i] = quota(limits.get(i), wanted, now);
    }
    return Decision.of(List.of(quotas), blockedMillis, refund);
  }

  private Quota quota(Limit limit, long wanted, long now) {
    Count count = find(limit);
    long used = count == null ? 0 : count.used(limit, now);
    long free = limit.capacity() - used;
    long retryAfter = wanted > limit.capacity() ? Quota.NEVER : 0;
    if (count == null || used == 0) {
      return new Quota(limit, free, retryAfter, 0);
    }
    if (retryAfter == 0 && wanted > free) {
      retryAfter = count.waitFor(wanted - free, limit, now);
    }
    return new Quota(limit, Math.max(0, free), retryAfter, count.waitFor(used, limit, now));
  }

  private long used(Limit limit, long now) {
    Count count = find(limit);
    return count == null ? 0 : count.used(limit, now);
  }

  private @Nullable Count find(Limit limit) {
    Count count = first;
    while (count != null && count.charged.periodMillis() != limit.periodMillis()) {
      count = count.next;
    }
    return count;
  }

  /** Also drops expired counts, which per-call limits with new periods would pile up. */
  private Count add(Count added, long now) {
    Count last = added;
    for (Count count = first; count != null; count = count.next) {
      if (now < count.expiresAt()) {
        last.next = count;
        last = count;
      }
    }
    last.next = null;
    first = added;
    return added;
  }
}
