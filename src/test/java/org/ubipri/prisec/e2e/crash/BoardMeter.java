package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.eclipse.californium.core.coap.CoAP;
import org.ubipri.prisec.e2e.interop.Wiretap;

/** The C client. The commands and reports are those of {@code test/firmware/remote.c}. */
final class BoardMeter implements Meter {
  private static final int STATUS = 0;
  private static final int CODE = 1;
  private static final int MAY_HAVE_RUN = 2;

  private final Board board;

  BoardMeter(String firmware, Path export, Wiretap wire) throws IOException, InterruptedException {
    byte[] erased = new byte[1024];
    Arrays.fill(erased, (byte) 0xff);
    Files.write(export.resolve("storage.bin"), erased);
    try (Board provisioner = new Board("provisioner", export, wire.address())) {
      provisioner.tell(Files.readString(export.resolve("provisioning.txt")));
      assertThat(provisioner.expect('p')[STATUS]).as("the status of provisioning").isZero();
    }
    board = new Board(firmware, export, wire.address());
  }

  @Override
  public Told post(String reading) throws IOException, InterruptedException {
    board.tell("p/readings\0" + reading);
    assertThat(board.expect('c')[STATUS]).as("the status of prisec_send").isZero();
    byte[] reply = board.expect('r');
    return reply[STATUS] == 0
        ? Told.ofCode(CoAP.formatCode(reply[CODE] & 0xff))
        : new Told(
            reply[MAY_HAVE_RUN] == 0 ? Kind.FAILED : Kind.UNKNOWN, "status " + reply[STATUS]);
  }

  @Override
  public void close() {
    board.close();
  }
}
