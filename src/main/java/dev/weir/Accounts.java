package dev.weir;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/**
 * The memory store's accounts, and the bound on their total weight.
 *
 * <p>A general cache evicts by recency or frequency, so a flood of fresh keys would free the client
 * that a limit is holding back. Here the least spent go first. Decisions keep no eviction order,
 * which would make them contend: a sweep ranks all accounts at once and frees a tenth of the bound,
 * so its cost for each new key is constant. It runs in the background. Only when new keys outrun it
 * do the callers who add weight wait for it.
 */
final class Accounts {
  private static final Executor SOON = ForkJoinPool.commonPool();
  private static final Executor LATER = CompletableFuture.delayedExecutor(30, SECONDS, SOON);

  private record TableName(String policy, Algorithm algorithm) {}

  private interface Visitor {
    void visit(Map<String, Account> table, String key, Account account, long now);
  }

  private final Map<TableName, Map<String, Account>> tables = new ConcurrentHashMap<>();
  private final AtomicLong weight = new AtomicLong();
  private final ReentrantLock sweeping = new ReentrantLock();
  private final AtomicBoolean trimScheduled = new AtomicBoolean();
  private final AtomicBoolean idleSweepScheduled = new AtomicBoolean();
  private final LongSupplier clock;
  private final long maxWeight;

  Accounts(LongSupplier clock, long maxWeight) {
    this.clock = clock;
    this.maxWeight = maxWeight;
  }

  Map<String, Account> tableOf(Policy policy) {
    return tables.computeIfAbsent(
        new TableName(policy.name(), policy.algorithm()), name -> new ConcurrentHashMap<>());
  }

  /** The key's account, made if need be. */
  Account open(Map<String, Account> table, String key) {
    Account account = table.get(key);
    return account != null ? account : table.computeIfAbsent(key, unused -> new Account());
  }

  /** Books the weight of an account whose monitor is held, and tells whether it grew. */
  boolean reweigh(Account account) {
    int change = account.weight() - account.bookedWeight;
    if (change != 0) {
      account.bookedWeight += change;
      weight.addAndGet(change);
    }
    return change > 0;
  }

  /** Removes an account whose monitor is held. */
  void evict(Map<String, Account> table, String key, Account account) {
    account.evicted = true;
    table.remove(key, account);
    weight.addAndGet(-account.bookedWeight);
    account.bookedWeight = 0;
  }

  /** Called after the weight grew, with no monitor held. */
  void keepWithinBound() {
    scheduleIdleSweep();
    long excess = weight.get() - maxWeight;
    if (excess > maxWeight / 10) {
      trim();
    } else if (excess > 0 && trimScheduled.compareAndSet(false, true)) {
      SOON.execute(
          () -> {
            try {
              trim();
            } finally {
              trimScheduled.set(false);
            }
          });
    }
  }

  void dropIdle() {
    forEach(
        (table, key, account, now) -> {
          if (account.isIdle(now)) {
            evict(table, key, account);
          }
        });
  }

  long size() {
    return tables.values().stream().mapToLong(Map::size).sum();
  }

  private void trim() {
    sweeping.lock();
    try {
      if (weight.get() > maxWeight) {
        evictLeastSpent(weight.get() - (maxWeight - maxWeight / 10));
      }
    } finally {
      sweeping.unlock();
    }
  }

  private void evictLeastSpent(long weightToFree) {
    NavigableMap<Long, long[]> weightBySpent = new TreeMap<>();
    forEach(
        (table, key, account, now) ->
            weightBySpent.computeIfAbsent(account.spent(now), spent -> new long[1])[0] +=
                account.bookedWeight);

    // Everything below the cut-off goes, and as much at the cut-off as is then still wanted.
    long cutOff = 0;
    long wanted = weightToFree;
    for (var rank : weightBySpent.entrySet()) {
      cutOff = rank.getKey();
      if (rank.getValue()[0] >= wanted) {
        break;
      }
      wanted -= rank.getValue()[0];
    }
    evictUpTo(cutOff, wanted);
  }

  private void evictUpTo(long cutOff, long weightAtCutOff) {
    long[] wanted = {weightAtCutOff};
    forEach(
        (table, key, account, now) -> {
          long spent = account.spent(now);
          if (spent == cutOff && wanted[0] > 0) {
            wanted[0] -= account.bookedWeight;
            evict(table, key, account);
          } else if (spent < cutOff) {
            evict(table, key, account);
          }
        });
  }

  /** Visits each account that has been used, holding its monitor. */
  private void forEach(Visitor visitor) {
    long now = clock.getAsLong();
    for (Map<String, Account> table : tables.values()) {
      table.forEach(
          (key, account) -> {
            synchronized (account) {
              if (account.bookedWeight > 0) {
                visitor.visit(table, key, account, now);
              }
            }
          });
    }
  }

  private void scheduleIdleSweep() {
    if (!idleSweepScheduled.get() && idleSweepScheduled.compareAndSet(false, true)) {
      // Held weakly, so that a store needs no closing.
      WeakReference<Accounts> self = new WeakReference<>(this);
      LATER.execute(() -> runIdleSweep(self));
    }
  }

  private static void runIdleSweep(WeakReference<Accounts> reference) {
    Accounts accounts = reference.get();
    if (accounts != null) {
      accounts.idleSweepScheduled.set(false);
      accounts.dropIdle();
      if (accounts.weight.get() > 0) {
        accounts.scheduleIdleSweep();
      }
    }
  }
}
