package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What eviction asks of an account. Times are in ms. */
class AccountTest {
  private static final Policy WINDOWS =
      Policy.of("p", "5/s", "20/m").withAlgorithm(Algorithm.FIXED_WINDOW);

  private static Count opened(Policy policy) {
    return Count.unused("k", policy.algorithm(), policy.limits().get(0));
  }

  private static void acquire(Count account, Policy policy, long cost, long now) {
    Account.acquire(account, policy, cost, now, (key, permits, takenAt) -> {});
  }

  @Test
  void anAccountHasSpentWhatItsFullestCountHoldsAndIsIdleOnceAllExpire() {
    Count account = opened(WINDOWS);
    acquire(account, WINDOWS, 4, 0);
    acquire(account, WINDOWS, 3, 1_000);
    assertThat(Account.spent(account, 1_000)).isEqualTo(7);
    assertThat(Account.isIdle(account, 59_999)).isFalse();
    assertThat(Account.isIdle(account, 60_000)).isTrue();
  }

  @Test
  void aBlockedAccountHasSpentMoreThanAnyOtherUntilItsBlockEnds() {
    Policy policy = WINDOWS.withBlockFor(Duration.ofSeconds(100));
    Count account = opened(policy);
    acquire(account, policy, 5, 0);
    acquire(account, policy, 5, 0);
    assertThat(Account.spent(account, 99_999)).isEqualTo(21);
    assertThat(Account.isIdle(account, 99_999)).isFalse();
    assertThat(Account.spent(account, 100_000)).isZero();
    assertThat(Account.isIdle(account, 100_000)).isTrue();
  }

  @Test
  void aNewPeriodDropsTheExpiredCountsAndKeepsTheOthers() {
    Policy policy = WINDOWS.withLimits("5/s", "5/2s", "5/m", "5/h");
    Count account = opened(policy);
    acquire(account, policy, 1, 0);
    assertThat(Account.weight(account)).isEqualTo(2);
    acquire(account, policy.withLimits("5/d"), 1, 2_000);
    assertThat(policy.limits())
        .map(limit -> Account.find(account, limit) != null)
        .containsExactly(true, false, true, true);
  }

  @Test
  void aLogWeighsByItsLiveEntriesNotByItsAge() {
    Policy policy = Policy.of("p", "1000/100ms").withAlgorithm(Algorithm.SLIDING_LOG);
    Count log = opened(policy);
    assertThat(Account.weight(log)).isOne();
    for (int now = 0; now < 1_000; now++) {
      acquire(log, policy, 1, now);
    }
    // 99 entries outlive each copy, which leaves room for as many again at 16 bytes each.
    assertThat(log.bytes()).isEqualTo(96 + 2 * 99 * 16);
    assertThat(Account.weight(log)).isEqualTo(21);
  }

  @Test
  void aRefundLeavesTheRestOfEveryPeriodsUse() {
    Count account = opened(WINDOWS);
    acquire(account, WINDOWS, 4, 0);
    Account.refund(account, WINDOWS, 1, 0, 0);
    assertThat(Account.spent(account, 1_000)).isEqualTo(3);
  }
}
