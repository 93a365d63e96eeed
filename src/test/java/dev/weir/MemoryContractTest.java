package dev.weir;

import dev.weir.testing.StoreContract;
import java.time.InstantSource;

class MemoryContractTest extends StoreContract {
  @Override
  protected Store newStore(InstantSource clock) {
    return new MemoryStore(clock);
  }
}
