package org.ubipri.prisec.comparison.coap;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.util.ClockUtil;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;

/** A server's memory once many devices have each got a grant, used it and fallen silent. */
final class IdleGrants {
  private static final int TARGET_DEVICES = 100_000;
  private static final long MAX_BYTES = 200_000_000;

  /** Its expanded key is the largest, in Java and in native code. */
  private static final Cipher HEAVIEST = Cipher.TWOFISH_256_GCM;

  /** A collector that compacts fully, and keeps next to nothing outside the heap. */
  private static final List<String> FLAGS =
      List.of(
          "-XX:+UseSerialGC",
          "-XX:MarkSweepDeadRatio=0",
          "-Xms1500m",
          "-Xmx1500m",
          "-Xmn200m",
          "-XX:+AlwaysPreTouch");

  private IdleGrants() {}

  static void run(Effort effort) throws IOException, InterruptedException {
    int devices = effort.pick(200, TARGET_DEVICES, TARGET_DEVICES);
    Table.start(
        "Memory of " + Table.number(devices, 0) + " idle grants, in MB",
        "Cipher",
        "Backend",
        "Heap",
        "Outside the heap",
        "Total",
        "200 MB",
        "Heap before they are idle");
    Jvm.run(FLAGS, IdleGrants.class, devices, NativeMode.REQUIRED, Grants.SELECTED);
    if (effort != Effort.QUICK) {
      Jvm.run(FLAGS, IdleGrants.class, devices, NativeMode.OFF, Grants.SELECTED);
      Jvm.run(FLAGS, IdleGrants.class, devices, NativeMode.REQUIRED, HEAVIEST);
      Jvm.run(FLAGS, IdleGrants.class, devices, NativeMode.OFF, HEAVIEST);
    }
  }

  /** Prints one row. */
  public static void main(String[] arguments) throws IOException {
    AtomicLong skipped = new AtomicLong();
    ClockUtil.setRealtimeHandler(() -> System.nanoTime() + skipped.get());
    int devices = Integer.parseInt(arguments[0]);
    Wire wire = new Wire();
    Grants grants = new Grants(wire::newPort, NativeMode.valueOf(arguments[1]), arguments[2]);
    Bench bench = new Bench(wire, grants);
    Endpoint first = bench.connect();
    long heapBefore = Jvm.liveHeap();
    long residentBefore = Jvm.resident();

    for (int i = 1; i < devices; i++) {
      grants.close(bench.connect());
    }
    long busyHeap = Jvm.liveHeap() - heapBefore;
    // Californium keeps each exchange for its lifetime, and a peer's queue for one sweep more.
    skipped.set(Contender.settings().get(CoapConfig.EXCHANGE_LIFETIME, TimeUnit.NANOSECONDS));
    bench.runHousekeeping();
    // It skips that sweep until some request arrives. The oldest grant must still serve one.
    bench.echo(first);
    bench.runHousekeeping();
    long heap = Jvm.liveHeap() - heapBefore;
    long outside = Math.max(0, Jvm.resident() - residentBefore);

    if (grants.issued() != devices) {
      throw new IllegalStateException(devices + " devices got " + grants.issued() + " grants");
    }
    Table.row(
        grants.cipherLabel(),
        grants.backend(),
        Table.megabytes(heap),
        Table.megabytes(outside),
        Table.megabytes(heap + outside),
        devices < TARGET_DEVICES ? "" : Table.verdict(heap + outside <= MAX_BYTES),
        Table.megabytes(busyHeap));
  }
}
