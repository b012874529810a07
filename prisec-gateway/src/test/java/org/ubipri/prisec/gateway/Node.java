package org.ubipri.prisec.gateway;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.replicas.Membership;
import org.ubipri.prisec.gateway.replicas.Replica;
import org.ubipri.prisec.gateway.replicas.ReplicaSet;
import org.ubipri.prisec.gateway.store.Store;

/** A replica's store and memory, without its listeners or its timers. */
final class Node implements AutoCloseable {
  final GatewayHome home;
  final Store store;
  Memory memory;

  /** Has the keys of {@code first}, if that is given. */
  Node(Path folder, String settings, Node first) throws IOException {
    home = new GatewayHome(folder);
    Files.createDirectories(home.folder());
    Files.writeString(home.config(), settings);
    if (first != null) {
      copyKeysOf(first);
    }
    store = Store.open(home);
  }

  void copyKeysOf(Node other) throws IOException {
    Files.copy(other.home.keys(), home.keys(), StandardCopyOption.REPLACE_EXISTING);
  }

  Node start() {
    if (memory != null) {
      memory.close();
    }
    memory = StoreCase.start(store);
    return this;
  }

  Enrolment enrol(String id) {
    return new Enrolment(id, StoreCase.enrol(store, id));
  }

  boolean claims(Enrolment device, long number) {
    return memory.contexts.claim(device, number).toCompletableFuture().join();
  }

  TenureStore tenures() {
    return memory.contexts.tenures().orElseThrow();
  }

  Optional<TenureStore.Ended> endOf(int tenure) {
    return tenures().endOf(tenure).toCompletableFuture().join();
  }

  Membership membership() {
    return ((ReplicaSet) store.deployment()).membership();
  }

  void beat() {
    membership()
        .beat(
            new Replica(
                home.root().getFileName().toString(),
                Replica.Status.SERVING,
                Instant.now(),
                Instant.now(),
                List.of(),
                "default",
                store.keys().ids(),
                List.of(),
                Map.of(),
                Map.of()));
  }

  @Override
  public void close() {
    if (memory != null) {
      memory.close();
    }
    store.close();
  }
}
