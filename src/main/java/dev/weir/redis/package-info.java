/** Counts in Redis, shared by every instance. Start at {@link dev.weir.redis.RedisStore}. */
@NullMarked
package dev.weir.redis;

import org.jspecify.annotations.NullMarked;
