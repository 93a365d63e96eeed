package dev.weir;

import static java.util.Objects.requireNonNull;

import dev.weir.Replica.Change.Event;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * For stores: counts in memory that are one node's copy of counts that many nodes keep. It decides
 * as a {@link MemoryStore} does, notes what it changed, and takes in what the others changed.
 */
public final class Replica implements Store {
  /** The keys are split into this many slices, the same on every node. */
  public static final int SLICES = AccountTable.SEGMENTS;

  private final RecentResets resets = new RecentResets();
  private final LongSupplier clock;
  private final Accounts accounts;
  private final Outbox outbox;

  /**
   * One change to one key.
   *
   * @param event what happened
   * @param policy the policy's name
   * @param algorithm the policy's algorithm
   * @param key the key
   * @param limit names the count that changed; null only for a reset
   * @param permits how many were used or refunded
   * @param time when the permits were taken, when the block ends, or else when it happened
   */
  public record Change(
      Event event,
      String policy,
      Algorithm algorithm,
      String key,
      @Nullable Limit limit,
      long permits,
      long time) {
    /** What can happen to a key. */
    public enum Event {
      USE,
      REFUND,
      BLOCK,
      UNBLOCK,
      RESET
    }
  }

  /**
   * An empty replica.
   *
   * @param clock null for one that ignores steps of the wall clock
   * @param threshold a key's unsent use falls due at this many permits
   * @param onDue is told, on a deciding thread, that something has fallen due
   */
  public Replica(@Nullable InstantSource clock, long maxKeys, long threshold, Runnable onDue) {
    this.clock = clock == null ? MemoryStore.steadyClock() : clock::millis;
    this.accounts = new Accounts(this.clock, maxKeys);
    this.outbox = new Outbox(threshold, onDue, resets);
  }

  @Override
  public Counts counts(Policy policy) {
    return new MemoryCounts(policy, accounts, clock, outbox);
  }

  /** This replica's time, in milliseconds since 1970. */
  public long now() {
    return clock.getAsLong();
  }

  /** The number of keys held, over all policies. */
  public long size() {
    return accounts.size();
  }

  /** When a replica admitted this: what {@link #refund} needs to know. */
  public static long takenAt(Decision admission) {
    return admission.takenAt();
  }

  /** Refunds an admission that this replica made for another node. */
  public void refund(Policy policy, String key, long cost, long takenAt) {
    new MemoryCounts(policy, accounts, clock, outbox).giveBack(key, cost, takenAt);
  }

  /** Whether something should be sent now. */
  public boolean hasDue() {
    return outbox.hasDue();
  }

  /** Hands over the changes that are due, or all of them. One thread at a time may call this. */
  public void drain(boolean all, Consumer<Change> sink) {
    outbox.drain(all, sink);
  }

  /** Hands over the changes that {@link #describe} included, and none that came after it. */
  public void drainDescribed(Consumer<Change> sink) {
    outbox.pending.handOverDescribed(sink);
  }

  /** Makes another node's changes, whose times are on this replica's clock. */
  public void apply(List<Change> changes, Object origin) {
    long now = now();
    for (Change change : changes) {
      if (change.event() == Event.RESET) {
        resets.note(change, origin, now);
        forget(change);
      } else if (!resets.outdate(change, origin, now)) {
        edit(change, account -> apply(change, account, now()));
      }
    }
  }

  /**
   * Describes a slice as uses and blocks, for {@link #absorb}. The description includes the slice's
   * unsent use.
   */
  public void describe(int slice, Consumer<Change> sink) {
    long now = now();
    accounts.forEachTable(
        (name, table) -> {
          for (Count account : table.accountsIn(slice)) {
            if (account.lock()) {
              try {
                describe(name, account, now, sink);
              } finally {
                account.unlock();
              }
            }
          }
        });
  }

  /**
   * Rises to another replica's description wherever that has more in use. Changes that are unsent
   * here cannot be in it, and so count on top.
   */
  public void absorb(List<Change> description) {
    for (int from = 0, to = 1; from < description.size(); from = to++) {
      Change first = description.get(from);
      while (to < description.size() && isSameCount(first, description.get(to))) {
        to++;
      }
      List<Change> uses = description.subList(from, to);
      if (first.event() == Event.USE) {
        edit(first, account -> absorb(uses, account, now()));
      } else if (first.event() == Event.BLOCK) {
        edit(first, account -> absorbBlock(first, account));
      }
    }
  }

  private void describe(Accounts.TableName name, Count account, long now, Consumer<Change> sink) {
    String policy = name.policy();
    String key = account.key;
    for (Count count = account; count != null; count = count.next()) {
      Limit limit = count.charged;
      outbox.seal(count);
      count.describe(
          now,
          (permits, time) ->
              sink.accept(
                  new Change(Event.USE, policy, name.algorithm(), key, limit, permits, time)));
    }
    outbox.pending.markDescribed(new Client(policy, name.algorithm(), key));
    long until = account.blockedUntil();
    if (now < until) {
      sink.accept(
          new Change(Event.BLOCK, policy, name.algorithm(), key, account.charged, 0, until));
    }
  }

  private void absorbBlock(Change block, Count account) {
    if (outbox.pending.of(new Client(block)).stream()
        .noneMatch(own -> own.event() == Event.UNBLOCK || own.event() == Event.RESET)) {
      apply(block, account, now());
    }
  }

  private void absorb(List<Change> uses, Count account, long now) {
    Algorithm algorithm = uses.get(0).algorithm();
    Limit limit = requireNonNull(uses.get(0).limit());
    Count theirs = Count.unused(account.key, algorithm, limit);
    uses.forEach(use -> theirs.add(use.permits(), use.time(), limit, now));
    for (Change own : outbox.pending.of(new Client(uses.get(0)))) {
      if (own.event() == Event.RESET) {
        return;
      }
      if (own.permits() > 0 && theirs.isFor(requireNonNull(own.limit()))) {
        apply(own, theirs, now);
      }
    }
    Count ours = Account.open(account, algorithm, limit, now);
    if (ours.unsent != null && ours.unsent.permits > 0) {
      theirs.add(ours.unsent.permits, ours.unsent.takenAt, limit, now);
    }
    ours.absorb(theirs, now);
  }

  private static void apply(Change change, Count account, long now) {
    Limit limit = requireNonNull(change.limit());
    switch (change.event()) {
      case USE, REFUND -> {
        Count count = Account.open(account, change.algorithm(), limit, now);
        // Each batch brings its own copy of the limit, which every key would hold on to.
        Limit same = limit.equals(count.charged) ? count.charged : limit;
        if (change.event() == Event.USE) {
          count.add(change.permits(), change.time(), same, now);
        } else {
          count.subtract(change.permits(), change.time(), same, now);
        }
      }
      case BLOCK -> account.blockUntil(Math.max(account.blockedUntil(), change.time()));
      case UNBLOCK, RESET -> account.unblock();
    }
  }

  private void edit(Change change, Consumer<Count> edit) {
    AccountTable table = accounts.tableOf(change.policy(), change.algorithm());
    Count account = table.lockIfHeld(change.key());
    while (account == null) {
      Limit limit = requireNonNull(change.limit());
      Count opened = accounts.open(table, Count.unused(change.key(), change.algorithm(), limit));
      account = opened.lock() ? opened : null;
    }
    boolean grew;
    try {
      int weight = Account.weight(account);
      edit.accept(account);
      grew = accounts.reweigh(account, weight);
    } finally {
      account.unlock();
    }
    if (grew) {
      accounts.keepWithinBound();
    }
  }

  private void forget(Change reset) {
    AccountTable table = accounts.tableOf(reset.policy(), reset.algorithm());
    Count account = table.lockIfHeld(reset.key());
    if (account != null) {
      try {
        Outbox.cancel(account);
        accounts.evict(table, account);
      } finally {
        account.unlock();
      }
    }
  }

  private static boolean isSameCount(Change one, Change other) {
    return one.key().equals(other.key())
        && one.event() == other.event()
        && one.algorithm() == other.algorithm()
        && one.policy().equals(other.policy())
        && requireNonNull(one.limit()).equals(other.limit());
  }
}
