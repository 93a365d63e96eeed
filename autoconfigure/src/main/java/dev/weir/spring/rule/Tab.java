package dev.weir.spring.rule;

import dev.weir.spring.address.ClientAddress;
import dev.weir.spring.address.ClientAddresses;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one request has been charged so far.
 *
 * <p>A request meets rules in stages: before Spring Security, after it, at its handler, and again
 * on a forward. The tab goes along, so that no policy charges twice and a late refusal can undo the
 * earlier charges. A request is on one thread at a time, so only what its calls touch from other
 * threads locks.
 */
public final class Tab {

  private static final int UNAUTHORIZED = 401;

  private final ClientAddresses addresses;
  private final List<Charge> charges = new ArrayList<>(2);
  private List<Charge> redeemed = List.of();
  private @Nullable Exchange exchange;
  private @Nullable ClientAddress address;
  private boolean credentialsRejected;

  /** The exchange is null for a call made outside any request. */
  Tab(ClientAddresses addresses, @Nullable Exchange exchange) {
    this.addresses = addresses;
    this.exchange = exchange;
  }

  /** Moves on to a later stage's view of the same request, which may know its user or handler. */
  public void follow(Exchange later) {
    this.exchange = later;
  }

  /** Makes the request count as a 401, whatever status it ends with. */
  public void noteRejectedCredentials() {
    credentialsRejected = true;
  }

  /** Whether any charge depends on the response's status. */
  public boolean awaitsStatus() {
    for (Charge charge : charges) {
      if (charge.rule().counted() != null) {
        return true;
      }
    }
    return false;
  }

  /** Refunds the charges of rules that do not count this status. */
  public void settle(int status) {
    for (Charge charge : charges) {
      IntPredicate counted = charge.rule().counted();
      if (counted != null
          && !counted.test(status)
          && !(credentialsRejected && counted.test(UNAUTHORIZED))) {
        charge.decision().refund();
      }
    }
  }

  /**
   * Gives back the charges, since a refused request stays charged to no policy. One that paid for a
   * call stays, as that call was made; and all stay once a password was tried and found wrong.
   */
  public void refund() {
    if (credentialsRejected) {
      return;
    }
    for (Charge charge : charges) {
      if (!isRedeemed(charge)) {
        charge.decision().refund();
      }
    }
  }

  /** Hands a call the charges that cover its claims. No other call gets them. */
  synchronized List<Charge> redeem(List<Claim> claims) {
    List<Charge> credit = new ArrayList<>(0);
    for (Charge charge : charges) {
      if (!isRedeemed(charge) && claims.stream().anyMatch(charge.claim()::sharesCountsWith)) {
        credit.add(charge);
      }
    }
    if (!credit.isEmpty()) {
      redeemed = Stream.concat(redeemed.stream(), credit.stream()).toList();
    }
    return credit;
  }

  /** Takes back what a call redeemed, since it was not made. */
  synchronized void restore(List<Charge> credit) {
    redeemed = redeemed.stream().filter(charge -> !credit.contains(charge)).toList();
  }

  private synchronized boolean isRedeemed(Charge charge) {
    return redeemed.contains(charge);
  }

  @Nullable Exchange exchange() {
    return exchange;
  }

  List<Charge> charges() {
    return charges;
  }

  /** A later dispatch may see the request differently, so a key keeps the value it first had. */
  Claim claimOf(Rule rule, @Nullable Object[] arguments) {
    for (Charge charge : charges) {
      Claim first = charge.claim();
      if (rule.repeats(first.rule())) {
        return new Claim(rule, first.key(), first.tier(), rule.cost().evaluate(arguments));
      }
    }
    return rule.claim(this, arguments);
  }

  boolean isWhitelisted() {
    return addresses.hasWhitelist() && exchange != null && addressOf(exchange).whitelisted();
  }

  String addressKey() {
    return exchange == null ? "none" : addressOf(exchange).key();
  }

  private ClientAddress addressOf(Exchange request) {
    if (address == null) {
      address = addresses.resolve(request.peer(), request.originalHeaderLines(addresses.header()));
    }
    return address;
  }
}
