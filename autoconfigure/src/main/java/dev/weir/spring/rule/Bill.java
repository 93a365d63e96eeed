package dev.weir.spring.rule;

import dev.weir.Decision;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * What a method's rules ask of one call. It is paid in full or not at all, and can be paid again,
 * as by each subscriber to the call's result. What the request around the call has paid to the same
 * counts is credited to one payment only.
 */
public final class Bill {

  private final Tab request;
  private final List<Claim> claims;

  Bill(Tab request, List<Claim> claims) {
    this.request = request;
    this.claims = claims;
  }

  /** Pays on this thread, or throws RateLimitExceededException. */
  public void pay() {
    Payment payment = new Payment();
    for (Claim claim : claims) {
      long due = payment.dueFor(claim);
      if (due > 0) {
        Charge charge = new Charge(claim, due, claim.acquire(due));
        if (charge.refuses()) {
          payment.undo();
          throw charge.asRefusal().asException();
        }
        payment.charges.add(charge);
      }
    }
  }

  /**
   * Pays without blocking, or fails with RateLimitExceededException. Cancelling ends any wait.
   *
   * @param refunds where refunds run, since they wait for the store
   */
  public CompletableFuture<Boolean> payAsync(Executor refunds) {
    CompletableFuture<Boolean> paid = new CompletableFuture<>();
    payFrom(0, new Payment(), refunds, paid);
    return paid;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to paid.
  private void payFrom(
      int index, Payment payment, Executor refunds, CompletableFuture<Boolean> paid) {
    if (index == claims.size() || paid.isDone()) {
      if (!paid.complete(true)) {
        refunds.execute(payment::undo);
      }
      return;
    }
    Claim claim = claims.get(index);
    long due = payment.dueFor(claim);
    if (due <= 0) {
      payFrom(index + 1, payment, refunds, paid);
      return;
    }
    CompletableFuture<Decision> answer = claim.acquireAsync(due);
    if (claim.waits()) {
      paid.whenComplete((done, cancelled) -> answer.cancel(false));
    }
    answer
        .thenAccept(
            decision -> {
              Charge charge = new Charge(claim, due, decision);
              if (charge.refuses()) {
                throw charge.asRefusal().asException();
              }
              payment.charges.add(charge);
              payFrom(index + 1, payment, refunds, paid);
            })
        .exceptionally(
            failure -> {
              Executor undoing = payment.charges.isEmpty() ? Runnable::run : refunds;
              CompletableFuture.runAsync(payment::undo, undoing)
                  .whenComplete((undone, unused) -> paid.completeExceptionally(failure));
              return null;
            });
  }

  private final class Payment {
    private final List<Charge> credit = request.redeem(claims);
    private final List<Charge> charges = new ArrayList<>(claims.size());

    long dueFor(Claim claim) {
      return claim.cost() - claim.paidBy(credit) - claim.paidBy(charges);
    }

    void undo() {
      request.restore(credit);
      charges.forEach(charge -> charge.decision().refund());
    }
  }
}
