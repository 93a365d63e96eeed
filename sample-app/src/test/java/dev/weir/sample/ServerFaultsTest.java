package dev.weir.sample;

import static dev.weir.sample.LoadedPair.Counts.KEPT;
import static dev.weir.sample.LoadedPair.Counts.LOST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.sample.LoadedPair.Counts;
import dev.weir.testing.RedisProcess;
import dev.weir.testing.Relay;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The same two instances, started while their Redis is down, live through each of its faults. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ServerFaultsTest {
  private static RedisProcess redis;
  private static Relay relay;
  private static LoadedPair pair;

  @BeforeAll
  static void startWhileRedisIsDown() {
    redis = RedisProcess.start("--user", "shop", "on", ">secret", "~*", "+@all");
    redis.kill();
    relay = Relay.to(redis);
    pair = new LoadedPair("--spring.data.redis.url=" + relay.uri().replace("//", "//shop:secret@"));
    pair.underLoad(
        () -> {
          pair.awaitLocalLimits();
          redis.restart();
        });
  }

  @AfterAll
  static void stop() {
    pair.close();
    relay.close();
    redis.close();
  }

  @Test
  @Order(1)
  void downAtStartUp() {
    pair.underLoad(pair::awaitSharedLimits);
  }

  @Test
  void killAndRestart() {
    outage(LOST, redis::kill, redis::restart);
  }

  @Test
  void freezeAndThaw() {
    outage(KEPT, redis::freeze, redis::thaw);
  }

  @Test
  void droppedReplies() {
    outage(KEPT, relay::dropReplies, relay::heal);
  }

  @Test
  void scriptFlush() {
    pair.survives(KEPT, () -> run("SCRIPT FLUSH"));
  }

  @Test
  void flushAll() {
    pair.survives(LOST, () -> run("FLUSHALL"));
  }

  @Test
  void outOfMemory() {
    outage(KEPT, () -> run("CONFIG SET maxmemory 1"), () -> run("CONFIG SET maxmemory 0"));
  }

  @Test
  void aWrongPasswordPutRight() {
    outage(
        KEPT,
        () -> {
          run("ACL SETUSER shop resetpass >another");
          redis.cli("CLIENT", "KILL", "USER", "shop");
        },
        () -> run("ACL SETUSER shop >secret"));
  }

  private static void outage(Counts counts, Runnable fault, Runnable repair) {
    pair.survives(
        counts,
        () -> {
          fault.run();
          try {
            pair.awaitLocalLimits();
          } finally {
            repair.run();
          }
        });
  }

  private static void run(String command) {
    assertThat(redis.cli(command.split(" "))).isEqualTo("OK");
  }
}
