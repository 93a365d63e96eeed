package dev.weir.spring.method;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CallThreadsTest {
  @Test
  void aBurstOfCallsThatWaitForOtherCallsFinishesOnBoundedThreads() throws Exception {
    CallThreads threads = new CallThreads();
    CompletableFuture<Void> allQueued = new CompletableFuture<>();
    Supplier<Thread> method =
        () -> {
          allQueued.join();
          supplyAsync(() -> "inner", threads.forCaller()).join();
          return Thread.currentThread();
        };

    List<CompletableFuture<Thread>> calls =
        Stream.generate(() -> supplyAsync(method, threads.forCaller())).limit(1000).toList();
    allQueued.complete(null);

    CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new)).get(30, SECONDS);
    assertThat(calls.stream().map(CompletableFuture::join).distinct())
        .hasSize(CallThreads.POOL_SIZE);
  }
}
