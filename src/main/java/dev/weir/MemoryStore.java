package dev.weir;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.InstantSource;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Keeps counts in this process, in bounded memory. Idle keys are dropped, and past the bound the
 * least spent keys go first.
 */
public final class MemoryStore implements Store {
  /** The bound on keys unless another is given. */
  public static final long DEFAULT_MAX_KEYS = 1_000_000;

  private final LongSupplier clock;
  private final Accounts accounts;

  /** A store on a clock that ignores steps of the wall clock. */
  public MemoryStore() {
    this(steadyClock(), DEFAULT_MAX_KEYS);
  }

  /** A store on the given clock, which a test can move. */
  public MemoryStore(InstantSource clock) {
    this(clock::millis, DEFAULT_MAX_KEYS);
  }

  MemoryStore(LongSupplier clock, long maxKeys) {
    if (maxKeys < 1) {
      throw new IllegalArgumentException(
          "the bound on keys is below 1. Write a number such as " + DEFAULT_MAX_KEYS + ".");
    }
    this.clock = clock;
    this.accounts = new Accounts(clock, maxKeys);
  }

  /** A store that holds about this many keys at most. A long sliding log counts as several. */
  public static MemoryStore withMaxKeys(long maxKeys) {
    return new MemoryStore(steadyClock(), maxKeys);
  }

  /** The number of keys held, over all policies. */
  public long size() {
    return accounts.size();
  }

  @Override
  public Counts counts(Policy policy) {
    return new PolicyCounts(policy, accounts.tableOf(policy));
  }

  Accounts accounts() {
    return accounts;
  }

  /** Reads the wall clock once, for windows to start on the hour, and then only moves forward. */
  private static LongSupplier steadyClock() {
    long offset = MILLISECONDS.toNanos(System.currentTimeMillis()) - System.nanoTime();
    return () -> (offset + System.nanoTime()) / 1_000_000;
  }

  private final class PolicyCounts implements Counts {
    private final Policy policy;
    private final Map<String, Account> table;

    PolicyCounts(Policy policy, Map<String, Account> table) {
      this.policy = policy;
      this.table = table;
    }

    @Override
    public Decision acquire(String key, long cost) {
      while (true) {
        Account account = accounts.open(table, key);
        Decision decision;
        boolean grew;
        synchronized (account) {
          if (account.evicted) {
            continue;
          }
          long now = clock.getAsLong();
          decision = account.acquire(policy, cost, now, () -> refund(key, cost, now));
          grew = accounts.reweigh(account);
        }
        if (grew) {
          accounts.keepWithinBound();
        }
        return decision;
      }
    }

    @Override
    public Decision peek(String key) {
      Account held = table.get(key);
      Account account = held == null ? new Account() : held;
      synchronized (account) {
        return account.peek(policy, clock.getAsLong());
      }
    }

    @Override
    public void reset(String key) {
      Account account = table.get(key);
      if (account != null) {
        synchronized (account) {
          accounts.evict(table, key, account);
        }
      }
    }

    private void refund(String key, long cost, long takenAt) {
      Account account = table.get(key);
      if (account != null) {
        synchronized (account) {
          account.refund(policy, cost, takenAt, clock.getAsLong());
        }
      }
    }
  }
}
