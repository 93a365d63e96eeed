package dev.weir.redis;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.weir.Limit;
import dev.weir.Policy;
import java.nio.ByteBuffer;
import java.util.List;

/** A policy as the script reads it. */
final class Plan {
  final Script script;
  final List<Limit> limits;
  final byte[] bytes;

  Plan(Policy policy) {
    this.script = Script.of(policy.algorithm());
    this.limits = policy.limits();
    ByteBuffer packed = ByteBuffer.allocate(8 + 24 * limits.size()).order(LITTLE_ENDIAN);
    packed.putDouble((double) policy.blockFor().toMillis());
    for (Limit limit : limits) {
      packed.putDouble((double) limit.amount());
      packed.putDouble((double) limit.periodMillis());
      packed.putDouble((double) limit.capacity());
    }
    this.bytes = packed.array();
  }
}
