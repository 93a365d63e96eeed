package dev.weir.spring.rule;

import dev.weir.spring.address.ClientAddresses;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Charges rules, all or none. The filter, the annotation and the sidecar all come through here. */
public final class Enforcer {

  private static final Object[] NO_ARGUMENTS = {};

  private final ClientAddresses addresses;
  private final ResponseFields fields;

  public Enforcer(ClientAddresses addresses, ResponseFields fields) {
    this.addresses = addresses;
    this.fields = fields;
  }

  /** Starts the tab of a request. */
  public Tab open(Exchange exchange) {
    return new Tab(addresses, exchange);
  }

  /** As {@link #admit(Tab, List, Object[])}, for rules that read no arguments. */
  public @Nullable Refusal admit(Tab tab, List<Rule> rules) {
    return admit(tab, rules, NO_ARGUMENTS);
  }

  /**
   * Charges a request, and if it may go on, tells its client what is left.
   *
   * @param rules in {@link Rule#ASKING_ORDER}
   * @return null if the request may go on
   */
  public @Nullable Refusal admit(Tab tab, List<Rule> rules, @Nullable Object[] arguments) {
    if (tab.isWhitelisted()) {
      return null;
    }
    int chargesBefore = tab.charges().size();
    Refusal refusal = charge(tab, rules, arguments);
    Exchange exchange = tab.exchange();
    if (refusal == null && exchange != null && tab.charges().size() > chargesBefore) {
      fields.describeAdmission(tab.charges(), exchange);
    }
    return refusal;
  }

  /**
   * As {@link #admit(Tab, List)}, for a request that meets all its rules at once and holds no
   * thread while the store answers.
   *
   * @param refunds where refunds run, since they wait for the store
   */
  public CompletableFuture<Optional<Refusal>> admitAsync(
      Exchange exchange, List<Rule> rules, Executor refunds) {
    Tab tab = open(exchange);
    return tab.isWhitelisted()
        ? CompletableFuture.completedFuture(Optional.empty())
        : chargeAsync(tab, exchange, rules.iterator(), refunds);
  }

  private CompletableFuture<Optional<Refusal>> chargeAsync(
      Tab tab, Exchange exchange, Iterator<Rule> rules, Executor refunds) {
    while (rules.hasNext()) {
      Claim claim = tab.claimOf(rules.next(), NO_ARGUMENTS);
      long due = tab.dueFor(claim);
      if (due > 0) {
        return claim
            .acquireAsync(due)
            .thenCompose(
                decision -> {
                  Charge charge = new Charge(claim, due, decision);
                  if (charge.refuses()) {
                    return CompletableFuture.runAsync(
                            tab::refund, tab.charges().isEmpty() ? Runnable::run : refunds)
                        .thenApply(refunded -> Optional.of(charge.asRefusal()));
                  }
                  tab.charges().add(charge);
                  return chargeAsync(tab, exchange, rules, refunds);
                });
      }
    }
    fields.describeAdmission(tab.charges(), exchange);
    return CompletableFuture.completedFuture(Optional.empty());
  }

  /**
   * Works out what one call of a method that is no handler owes. Each call counts, since it guards
   * something of its own, such as a partner's quota; for the same reason the whitelist does not
   * exempt it.
   *
   * @param request the tab of the request that the call is part of, if any
   */
  public Bill bill(@Nullable Tab request, List<Rule> rules, @Nullable Object[] arguments) {
    Tab tab = request == null ? new Tab(addresses, null) : request;
    List<Claim> claims = new ArrayList<>(rules.size());
    for (Rule rule : rules) {
      claims.add(rule.claim(tab, arguments));
    }
    return new Bill(tab, claims);
  }

  private static @Nullable Refusal charge(Tab tab, List<Rule> rules, @Nullable Object[] arguments) {
    for (Rule rule : rules) {
      Claim claim = tab.claimOf(rule, arguments);
      long due = tab.dueFor(claim);
      if (due > 0) {
        Charge charge = new Charge(claim, due, claim.acquire(due));
        if (charge.refuses()) {
          tab.refund();
          return charge.asRefusal();
        }
        tab.charges().add(charge);
      }
    }
    return null;
  }
}
