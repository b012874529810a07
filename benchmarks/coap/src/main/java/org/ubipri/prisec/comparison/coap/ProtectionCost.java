package org.ubipri.prisec.comparison.coap;

import java.io.IOException;
import java.util.List;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;

/** The server's time and allocation for one unprotect and protect, beside cf-oscore's. */
final class ProtectionCost {
  private static final double MIN_SPEED_UP = 8;
  private static final int MAX_ALLOCATED_BYTES = 1500;

  /** What PRISEC selects on a processor with AES instructions. */
  private static final Cipher USUAL = Cipher.AES_128_GCM;

  /** What RFC 8613 makes every implementation have. */
  private static final Cipher MANDATORY = Cipher.AES_CCM_16_64_128;

  private record Side(LayerProbe probe, Samples nanos, Samples bytes) {
    Side(Wire wire, Contender contender) throws IOException, ReflectiveOperationException {
      this(new LayerProbe(new Bench(wire, contender)), new Samples(), new Samples());
    }

    void takeTurn() {
      LayerProbe.Cost cost = probe.runBatch();
      nanos.add(cost.nanos());
      bytes.add(cost.bytes());
    }
  }

  private ProtectionCost() {}

  static void run(Effort effort) throws IOException, InterruptedException {
    Table.start(
        "Unprotect plus protect of 64 bytes",
        "PRISEC's cipher",
        "Backend",
        "ns",
        "Bytes",
        "cf-oscore's cipher",
        "ns",
        "Bytes",
        "Speed-up",
        "8×",
        "1.5 KB");
    compare(effort, NativeMode.REQUIRED, Grants.SELECTED, USUAL);
    if (new Grants(Contender::udp).cipher() != USUAL) {
      compare(effort, NativeMode.REQUIRED, USUAL.toString(), USUAL);
    }
    if (effort != Effort.QUICK) {
      compare(effort, NativeMode.REQUIRED, MANDATORY.toString(), MANDATORY);
      compare(effort, NativeMode.OFF, USUAL.toString(), USUAL);
    }
  }

  private static void compare(Effort effort, NativeMode mode, String ours, Cipher theirs)
      throws IOException, InterruptedException {
    Jvm.run(Jvm.TIMING, ProtectionCost.class, effort, mode, ours, theirs);
  }

  /** Prints one row. Each has a JVM of its own, whose compiler has seen no other backend. */
  public static void main(String[] arguments)
      throws IOException, InterruptedException, ReflectiveOperationException {
    Effort effort = Effort.valueOf(arguments[0]);
    Wire wire = new Wire();
    Grants grants = new Grants(wire::newPort, NativeMode.valueOf(arguments[1]), arguments[2]);
    Cipher theirCipher = Cipher.parse(arguments[3]);
    Side ours = new Side(wire, grants);
    Side theirs = new Side(wire, new CfOscore(wire::newPort, theirCipher));
    Jvm.warmUp(effort, () -> List.of(ours, theirs).forEach(side -> side.probe().runBatch()));
    for (int round = 0; round < effort.pick(2, 300, 1000); round++) {
      ours.takeTurn();
      theirs.takeTurn();
    }
    Samples speedUp = theirs.nanos().over(ours.nanos());
    Table.row(
        grants.cipherLabel(),
        grants.backend(),
        Table.number(ours.nanos().median(), 0),
        Table.number(ours.bytes().median(), 0),
        theirCipher,
        Table.number(theirs.nanos().median(), 0),
        Table.number(theirs.bytes().median(), 0),
        speedUp.asRatio(1),
        Table.verdict(speedUp.median() >= MIN_SPEED_UP),
        Table.verdict(ours.bytes().median() <= MAX_ALLOCATED_BYTES));
  }
}
