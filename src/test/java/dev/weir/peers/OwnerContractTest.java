package dev.weir.peers;

import dev.weir.Policy;
import dev.weir.Store;
import dev.weir.testing.FakeClock;
import dev.weir.testing.StoreContract;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Every call goes through one of three nodes, and a key's owner is any of them. */
class OwnerContractTest extends StoreContract {
  private static final AtomicReference<InstantSource> CLOCK =
      new AtomicReference<>(new FakeClock());
  private static Fleet fleet;

  @BeforeAll
  static void startFleet() {
    fleet = new Fleet(3, builder -> builder.testClock = () -> CLOCK.get().instant());
  }

  @AfterAll
  static void stopFleet() {
    fleet.close();
  }

  @Override
  protected Store newStore(InstantSource clock) {
    CLOCK.set(clock);
    // The contract closes this, which must leave the cluster running.
    return new Store() {
      @Override
      public Counts counts(Policy policy) {
        return fleet.nodes.get(2).counts(policy);
      }
    };
  }
}
