package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.codec.Base16;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandArgs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One run of shared-map.lua, which travels in the same lanes as decisions. */
record MapCall(
    String key,
    List<String> arguments,
    int redirects,
    boolean isAsking,
    CompletableFuture<byte[]> outcome)
    implements Request, Call {
  static final String SOURCE = Script.read("shared-map.lua");
  private static final String SHA1 = Base16.digest(SOURCE.getBytes(UTF_8));

  MapCall(String key, List<String> arguments) {
    this(key, arguments, 0, false, new CompletableFuture<>());
  }

  @Override
  public MapCall redirected(boolean asking) {
    return new MapCall(key, arguments, redirects + 1, asking, outcome);
  }

  @Override
  public AsyncCommand<byte[], byte[], byte[]> command(boolean withSource, String testTime) {
    CommandArgs<byte[], byte[]> args = new CommandArgs<>(ByteArrayCodec.INSTANCE);
    args.add(withSource ? SOURCE : SHA1).add(1).add(key);
    arguments.forEach(argument -> args.add(argument.getBytes(UTF_8)));
    return Call.eval(withSource, args);
  }

  @Override
  public boolean wrote(byte[] reply) {
    return MapReply.wrote(reply);
  }

  @Override
  public void complete(byte[] reply) {
    outcome.complete(reply);
  }

  @Override
  public List<Request> requests() {
    return new ArrayList<>(List.of(this));
  }
}
