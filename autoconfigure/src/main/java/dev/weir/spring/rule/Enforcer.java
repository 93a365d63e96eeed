package dev.weir.spring.rule;

import dev.weir.spring.address.ClientAddresses;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Charges rules, all or none. The filter and the annotation both come through here. */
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
      // A count named twice is paid once, at the higher of the two costs.
      long due = claim.cost() - claim.paidBy(tab.charges());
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
