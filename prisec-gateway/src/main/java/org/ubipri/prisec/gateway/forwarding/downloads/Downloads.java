package org.ubipri.prisec.gateway.forwarding.downloads;

import java.nio.file.Path;
import java.util.function.LongSupplier;

/** What all routes keep of the responses that go to devices in blocks. */
public final class Downloads implements AutoCloseable {
  final LongSupplier clock;
  final KeptBodies bodies;
  final DeviceTransfers transfers;
  final SharedResponses shared;

  /** Long bodies are kept in {@code folder}. The clock gives nanoseconds. */
  public Downloads(Path folder, LongSupplier clock) {
    this.clock = clock;
    this.bodies = new KeptBodies(folder, clock);
    this.transfers = new DeviceTransfers(clock);
    this.shared = new SharedResponses(clock);
  }

  /** The size of the bodies that are kept, and the room set aside for those that are arriving. */
  public long bytes() {
    return bodies.bytes();
  }

  /** Call it about once a second, on a thread that may wait for the disk. */
  public void tick() {
    bodies.tick();
    transfers.tick();
  }

  @Override
  public void close() {
    bodies.close();
  }
}
