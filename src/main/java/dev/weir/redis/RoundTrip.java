package dev.weir.redis;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.protocol.AsyncCommand;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One batch on its way to a server and back: a call for each script, written together. */
final class RoundTrip {
  private final Lane lane;
  private final StatefulRedisConnection<byte[], byte[]> connection;
  private final String testTime;
  private final Map<Script, ScriptCall> calls = new EnumMap<>(Script.class);
  private final AtomicInteger unanswered = new AtomicInteger();
  private volatile boolean wrote;
  private final long sentAt = System.nanoTime();
  private volatile @Nullable Throwable firstFailure;

  RoundTrip(Lane lane, StatefulRedisConnection<byte[], byte[]> connection, String testTime) {
    this.lane = lane;
    this.connection = connection;
    this.testTime = testTime;
  }

  void send(List<Operation> batch) {
    for (Operation operation : batch) {
      calls.computeIfAbsent(operation.plan().script, ScriptCall::new).add(operation);
    }
    unanswered.set(calls.size());
    List<AsyncCommand<byte[], byte[], byte[]>> commands = new ArrayList<>(calls.size());
    for (ScriptCall call : calls.values()) {
      commands.add(command(call, false));
    }
    connection.dispatch(commands);
  }

  private AsyncCommand<byte[], byte[], byte[]> command(ScriptCall call, boolean withSource) {
    AsyncCommand<byte[], byte[], byte[]> command = call.command(withSource, testTime);
    command.onComplete(
        (reply, failure) -> {
          if (failure instanceof RedisNoScriptException && !withSource) {
            // Nothing ran, so this does not send a decision twice.
            connection.dispatch(command(call, true));
          } else {
            answered(call, reply, failure);
          }
        });
    return command;
  }

  private void answered(ScriptCall call, byte[] reply, @Nullable Throwable failure) {
    if (failure == null && ScriptCall.wrote(reply)) {
      wrote = true;
    } else if (failure != null && firstFailure == null) {
      firstFailure = failure;
    }
    // The next batch leaves first, so that Redis works while these callers are woken.
    if (unanswered.decrementAndGet() == 0) {
      lane.returned(connection, sentAt, firstFailure, wrote);
    }
    if (failure == null) {
      call.complete(reply);
    } else {
      call.fail(lane.describe(failure));
    }
  }
}
