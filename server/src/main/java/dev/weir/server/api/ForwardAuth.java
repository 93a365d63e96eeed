package dev.weir.server.api;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.weir.server.http.Call;
import dev.weir.server.http.Problem;
import dev.weir.server.http.Request;
import dev.weir.server.http.Response;
import dev.weir.spring.rule.AmbiguousPathException;
import dev.weir.spring.rule.Enforcer;
import dev.weir.spring.rule.Route;
import dev.weir.spring.rule.Routes;
import dev.weir.spring.rule.Rule;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** {@code /v1/forward-auth}: applies the path policies to a request that a proxy describes. */
public final class ForwardAuth implements Call {

  private final Routes routes;
  private final boolean needsMethod;
  private final Enforcer enforcer;
  private final Refusals refusals;
  private final Executor storeWaits;

  /** Refunds run on {@code storeWaits}, since they wait for the store. */
  public ForwardAuth(
      List<Route> routes, Enforcer enforcer, Refusals refusals, Executor storeWaits) {
    this.routes = new Routes(routes, List.of());
    this.needsMethod = routes.stream().anyMatch(route -> !route.methods().isEmpty());
    this.enforcer = enforcer;
    this.refusals = refusals;
    this.storeWaits = storeWaits;
  }

  @Override
  public CompletableFuture<Response> answer(Request request) {
    int deny = (int) request.target().number("deny", 400, 599, 429);
    Response admission = new Response();
    ForwardedRequest forwarded = new ForwardedRequest(request, admission, needsMethod);
    List<Rule> rules = rulesOf(forwarded);
    return rules.isEmpty()
        ? completedFuture(admission)
        : enforcer
            .admitAsync(forwarded, rules, storeWaits)
            .thenApply(
                refusal ->
                    refusal.isEmpty()
                        ? admission
                        : refusals.answer(refusal.get().withStatus(deny)));
  }

  private List<Rule> rulesOf(ForwardedRequest forwarded) {
    try {
      return routes.match(forwarded);
    } catch (AmbiguousPathException e) {
      throw Problem.badRequest(String.valueOf(e.getMessage()));
    }
  }
}
