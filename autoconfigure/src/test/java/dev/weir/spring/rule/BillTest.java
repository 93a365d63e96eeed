package dev.weir.spring.rule;

import static dev.weir.spring.rule.Rulebook.left;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.spring.RateLimitExceededException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BillTest {
  private final Rulebook book = new Rulebook();
  private final Rule api = book.rule("api", "10/h");
  private final Tab request = book.enforcer.open(new PlainExchange());
  private final List<Runnable> refunds = new ArrayList<>();

  private Bill bill(Rule... rules) {
    return book.enforcer.bill(request, List.of(rules), new Object[0]);
  }

  private static void pay(Bill bill, boolean async) {
    if (async) {
      assertThat(bill.payAsync(Runnable::run)).isCompletedWithValue(true);
    } else {
      bill.pay();
    }
  }

  private static void refuse(Bill bill, boolean async) {
    if (async) {
      var paid = bill.payAsync(Runnable::run);
      assertThatThrownBy(() -> paid.getNow(true))
          .hasCauseInstanceOf(RateLimitExceededException.class);
    } else {
      assertThatThrownBy(bill::pay).isInstanceOf(RateLimitExceededException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatTheRequestPaidIsCreditedToOnePaymentOnly(boolean async) {
    book.enforcer.admit(request, List.of(api));
    Bill bill = bill(api, api.withCost(arguments -> 3L), api);
    pay(bill, async);
    assertThat(left(api)).isEqualTo(7);
    pay(bill, async);
    assertThat(left(api)).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRefusedCallGivesBackItsChargesAndItsCredit(boolean async) {
    Rule other = book.rule("other", "10/h");
    book.enforcer.admit(request, List.of(api));
    refuse(bill(api, other, book.spent("spent")), async);
    assertThat(left(other)).isEqualTo(10);
    pay(bill(api), async);
    assertThat(left(api)).isEqualTo(9);
  }

  @Test
  void aChargeThatPaidForACallOutlivesTheRequestsRefund() {
    Rule other = book.rule("other", "10/h");
    book.enforcer.admit(request, List.of(api, other));
    bill(api).pay();
    refuse(bill(other, book.spent("spent")), false);
    request.refund();
    assertThat(List.of(left(api), left(other))).containsExactly(9L, 10L);
  }

  @Test
  void callsOutsideAnyRequestShareOneCount() {
    book.enforcer.bill(null, List.of(api), new Object[0]).pay();
    assertThat(left(api, "ip:none")).isEqualTo(9);
  }

  @Test
  void onlyARefusalWithSomethingToRefundWaitsForTheExecutor() {
    Rule spent = book.spent("spent");
    assertThat(bill(spent).payAsync(refunds::add)).isCompletedExceptionally();
    CompletableFuture<Boolean> paid = bill(api, spent).payAsync(refunds::add);
    assertThat(paid).isNotDone();
    refunds.forEach(Runnable::run);
    assertThat(paid).isCompletedExceptionally();
  }

  @Test
  void cancellingAWaitGivesBackWhatWasPaidBeforeIt() {
    Rule patient = book.spent("spent").withMaxWait(Duration.ofHours(2));
    CompletableFuture<Boolean> paid = bill(api, patient).payAsync(Runnable::run);
    assertThat(paid).isNotDone();
    assertThat(left(api)).isEqualTo(9);
    paid.cancel(false);
    assertThat(left(api)).isEqualTo(10);
  }

  @Test
  void aShadowPolicyNeverMakesACallWait() {
    pay(bill(book.spent(Rulebook.SHADOW).withMaxWait(Duration.ofHours(2))), true);
  }
}
