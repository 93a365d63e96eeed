package dev.weir;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;

/**
 * Where callers wait for permits.
 *
 * <p>Nothing is reserved in the store: a waiter sleeps for {@code retryAfter} and asks again, so a
 * waiter that gives up or dies has taken nothing. Waiters for one key form a line and only its head
 * asks. That serves them in order, and keeps the store's load the same for two waiters or a
 * thousand. A {@link Waiter} holds those rules, whether its pauses hold a thread or a timer.
 */
final class WaitingRoom {
  /** The passing of time, which tests replace. */
  interface Timer {
    default long nanoTime() {
      return System.nanoTime();
    }

    default void sleep(long nanos) throws InterruptedException {
      NANOSECONDS.sleep(nanos);
    }

    default CompletableFuture<Boolean> after(long nanos) {
      return new CompletableFuture<Boolean>().completeOnTimeout(true, nanos, NANOSECONDS);
    }
  }

  /** Runs what callers chain to a decision, which must not hold up the JDK's one timer thread. */
  private static final Executor CALLBACKS = new ForkJoinPool();

  /** A line is read and changed only inside the map's compute methods. */
  private final Map<Object, Set<Waiter>> lines = new ConcurrentHashMap<>();

  private final Timer timer;

  WaitingRoom() {
    this(new Timer() {});
  }

  WaitingRoom(Timer timer) {
    this.timer = timer;
  }

  /** Repeats the attempt until it is allowed or cannot be within {@code maxWait}. */
  Decision await(Object lineName, Duration maxWait, Supplier<Decision> attempt) {
    Waiter waiter = new Waiter(lineName, maxWait);
    Decision decision = attempt.get();
    try {
      while (waiter.staysAfter(decision) && !Thread.currentThread().isInterrupted()) {
        if (waiter.inLine) {
          timer.sleep(nanosUntilRetry(decision));
        } else {
          waiter.join().get();
        }
        decision = attempt.get();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException e) {
      throw new AssertionError("A turn never fails.", e);
    } finally {
      waiter.leave();
    }
    return decision;
  }

  /** As {@link #await}, holding no thread. Cancelling the result ends the wait. */
  CompletableFuture<Decision> awaitAsync(
      Object lineName, Duration maxWait, Supplier<CompletionStage<Decision>> attempt) {
    CompletableFuture<Decision> result = new CompletableFuture<>();
    follow(attempt.get(), new Waiter(lineName, maxWait), attempt, result);
    return result;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the result.
  private void follow(
      CompletionStage<Decision> answer,
      Waiter waiter,
      Supplier<CompletionStage<Decision>> attempt,
      CompletableFuture<Decision> result) {
    answer.whenComplete(
        (decision, failure) -> {
          if (failure == null && !result.isDone() && waiter.staysAfter(decision)) {
            CompletableFuture<Boolean> pause =
                waiter.inLine ? timer.after(nanosUntilRetry(decision)) : waiter.join();
            CompletionStage<Decision> next =
                CompletableFuture.anyOf(pause, result)
                    .thenComposeAsync(woken -> result.isDone() ? answer : attempt.get(), CALLBACKS);
            follow(next, waiter, attempt, result);
            return;
          }
          waiter.leave();
          if (failure != null) {
            result.completeExceptionally(failure);
          } else if (!result.complete(decision)) {
            decision.refund();
          }
        });
  }

  private static long nanosUntilRetry(Decision refusal) {
    return NANOSECONDS.convert(refusal.retryAfter().orElseThrow());
  }

  /** One caller's wait. Its first refusal puts it in line, and later ones are slept off. */
  private final class Waiter {
    private final CompletableFuture<Boolean> turn = new CompletableFuture<>();
    private final Object lineName;
    private final long deadline;
    private boolean inLine;

    Waiter(Object lineName, Duration maxWait) {
      this.lineName = lineName;
      this.deadline = timer.nanoTime() + NANOSECONDS.convert(maxWait);
    }

    boolean staysAfter(Decision decision) {
      return decision.retryAfter().isPresent() && nanosUntilRetry(decision) <= nanosLeft();
    }

    /** Completes at the head of the line or at the deadline, when the last answer is stale. */
    CompletableFuture<Boolean> join() {
      inLine = true;
      lines.compute(
          lineName,
          (name, existing) -> {
            Set<Waiter> line = existing == null ? new LinkedHashSet<>() : existing;
            line.add(this);
            return callHead(line);
          });
      return turn.completeOnTimeout(false, nanosLeft(), NANOSECONDS);
    }

    void leave() {
      if (inLine) {
        // Drops the deadline's timer.
        turn.complete(false);
        lines.computeIfPresent(
            lineName,
            (name, line) -> {
              line.remove(this);
              return line.isEmpty() ? null : callHead(line);
            });
      }
    }

    // Safe under the map's lock, since a waiter goes on from its turn on another thread.
    private Set<Waiter> callHead(Set<Waiter> line) {
      line.iterator().next().turn.complete(true);
      return line;
    }

    private long nanosLeft() {
      return deadline - timer.nanoTime();
    }
  }
}
