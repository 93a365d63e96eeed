package dev.weir.server.golimit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import dev.weir.SharedMap;
import dev.weir.server.http.Problem;
import dev.weir.server.http.Request;
import dev.weir.server.http.Response;
import dev.weir.server.http.Router;
import io.netty.handler.codec.http.HttpMethod;
import java.security.MessageDigest;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The calls that set, show and apply stored limits. */
public final class RateCalls {

  private final StoredRates rates;
  private final WindowCalls windows;
  private final byte[] secret;
  private final Executor offLoop;

  /** With no secret, or a blank one, {@code PUT /rate} is off. */
  public RateCalls(SharedMap map, WindowCalls windows, @Nullable String secret, Executor offLoop) {
    this.rates = new StoredRates(map);
    this.windows = windows;
    this.secret = (secret == null ? "" : secret.strip()).getBytes(UTF_8);
    this.offLoop = offLoop;
  }

  public void addTo(Router router) {
    router
        .on(HttpMethod.POST, "/ratelimit", this::apply)
        .on(HttpMethod.PUT, "/rate", this::put)
        .get("/rate", this::get)
        .get(
            "/rateall",
            request ->
                supplyAsync(() -> new Response().streamedJson(rates.listing(), offLoop), offLoop));
  }

  private CompletableFuture<Response> apply(Request request) {
    String key = request.target().required("K");
    long cost = WindowCalls.costOf(request);
    Rate rate = rates.get(key);
    return rate == null
        ? completedFuture(WindowCalls.block(false))
        : windows.count(key, cost, rate);
  }

  private CompletableFuture<Response> get(Request request) {
    Rate rate = rates.get(request.target().required("K"));
    if (rate == null) {
      throw new Problem(404, "No rate is stored for this key.");
    }
    return completedFuture(new Response().json(rate));
  }

  private CompletableFuture<Response> put(Request request) {
    if (secret.length == 0) {
      throw new Problem(403, "PUT /rate is off. Set weir.server.api-secret to turn it on.");
    }
    // The time taken depends only on the length of the first argument, which the caller knows.
    if (!MessageDigest.isEqual(
        request.headers().get("apisecret", "").getBytes(ISO_8859_1), secret)) {
      throw new Problem(403, "The apisecret header is missing or wrong.");
    }
    RateUpdate update = RateUpdate.parse(request.body());
    return supplyAsync(
        () -> {
          rates.put(update.key(), update.rate());
          return new Response().json(Map.of("Success", true));
        },
        offLoop);
  }
}
