package dev.weir.peers;

import dev.weir.Replica;
import dev.weir.peers.Roster.Phase;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** This node's replica and the parts that keep it in step, from joining to leaving. */
final class Node {
  private static final Duration JOIN_PATIENCE = Duration.ofMinutes(1);
  private static final Duration ROLL_CALL_PATIENCE = Duration.ofSeconds(2);

  final Replica replica;
  final Roster roster;

  private final Cluster cluster;
  private final Sender sender;
  private final CatchUp catchUp;

  Node(Cluster cluster, PeersStore.Builder settings) {
    Sender.Alarm alarm = new Sender.Alarm();
    this.cluster = cluster;
    this.replica = new Replica(settings.testClock, settings.maxKeys, settings.syncThreshold, alarm);
    this.roster = new Roster(cluster);
    this.sender = new Sender(cluster, replica, roster, alarm, settings.syncInterval);
    Inbox inbox = new Inbox(cluster, replica, roster, this::greet);
    this.catchUp =
        new CatchUp(cluster, roster, sender, new Transfer(cluster, replica, sender, inbox));
    new Answerer(cluster, replica);
  }

  /** Called once the cluster is connected. */
  void join() {
    sender.start();
    catchUp.join(JOIN_PATIENCE);
    rollCall();
  }

  /** The second round carries the answers that were given while the first was under way. */
  void leave() {
    catchUp.close();
    roster.enter(Phase.LEAVING);
    for (int round = 0; round < 2; round++) {
      sender.flush(true, true);
      rollCall();
    }
    sender.close();
  }

  /** A member must know this node's clock before it can tell that a question of ours is late. */
  private void greet() {
    sender.announceSoon();
    cluster.broadcast(Kind.QUESTIONS, Answerer.header().bytes());
  }

  /** Messages keep their order, so a member that answers has had all that was sent before. */
  private void rollCall() {
    byte[] nothing = Answerer.header().bytes();
    CompletableFuture.allOf(
            cluster.others().stream()
                .map(member -> cluster.ask(member, Kind.QUESTIONS, nothing, ROLL_CALL_PATIENCE))
                .toArray(CompletableFuture<?>[]::new))
        .exceptionally(silent -> null)
        .join();
  }
}
