package dev.weir.peers;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.Replica;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jgroups.Address;

/**
 * Answers other nodes' questions from this node's replica. It does not check that it owns the key:
 * while a key changes hands, the old owner's answer is as good as the new one's.
 */
final class Answerer {
  private record Timed(long deadline, Question question) {}

  private final Map<Address, PeerClock> clocks = new ConcurrentHashMap<>();
  private final Replica replica;

  Answerer(Cluster cluster, Replica replica) {
    this.replica = replica;
    cluster.onAsk(Kind.QUESTIONS, this::answer);
    cluster.onLeft(clocks::remove);
  }

  /**
   * The start of a message of questions. Alone it asks nothing, and shows that the node is there.
   */
  static Wire.Writer header() {
    return new Wire.Writer().number(ticks());
  }

  private CompletableFuture<byte[]> answer(Address from, ByteBuffer body) {
    Wire.Reader in = new Wire.Reader(body);
    long sentAt = in.millis();
    List<Timed> questions = new ArrayList<>();
    while (in.hasMore()) {
      Wire.Reader.check(questions.size() < Owner.MOST_IN_A_MESSAGE);
      questions.add(new Timed(in.millis(), Question.read(in)));
    }
    long now = ticks();
    long lead =
        clocks.computeIfAbsent(from, unknown -> new PeerClock(System::nanoTime)).lead(sentAt, now);
    Wire.Writer out = new Wire.Writer();
    for (Timed timed : questions) {
      // An asker that has given up has decided alone, and the request must not be charged again.
      boolean awaited = now < timed.deadline() + lead;
      out.number(awaited ? 1 : 0);
      if (awaited) {
        timed.question().answer(replica).write(out);
      }
    }
    return CompletableFuture.completedFuture(out.bytes());
  }

  /** The monotonic milliseconds that deadlines are given in. */
  static long ticks() {
    return NANOSECONDS.toMillis(System.nanoTime());
  }
}
