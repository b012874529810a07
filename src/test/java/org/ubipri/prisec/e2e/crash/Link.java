package org.ubipri.prisec.e2e.crash;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Packet;
import org.ubipri.prisec.e2e.interop.Wiretap;

/** One device's path to the server, as an eavesdropper sees it who can also replay. */
public final class Link implements AutoCloseable {
  private static final int LATEST_REPLAYED = 20;
  private static final int OTHERS_REPLAYED = 20;
  private static final int MESSAGE_ID_OFFSET = 2;

  public final String device;
  public final Path credentialsFile;
  public final Wiretap wire;
  public final NonceLedger ledger;

  private final List<Packet> requests = new ArrayList<>();
  private int replays;

  public Link(Path folder, String device, Credentials credentials) throws IOException {
    this(folder, device, credentials, new Wiretap());
  }

  Link(Path folder, String device, Credentials credentials, Wiretap wire) {
    this.wire = wire;
    this.device = device;
    this.credentialsFile = folder.resolve(device + ".json");
    this.ledger = new NonceLedger(credentials);
    CredentialsFile.write(credentialsFile, credentials);
  }

  /** Enters the traffic since the last call in the ledger, and returns it. */
  public List<Packet> read() throws Exception {
    List<Packet> packets = wire.drain();
    for (Packet packet : packets) {
      ledger.enter(packet);
      if (packet.isRequest()) {
        requests.add(packet);
      }
    }
    return packets;
  }

  /** The latest requests, which a lost window would most likely let through, and some others. */
  List<Packet> sample(Random random) throws Exception {
    read();
    int count = requests.size();
    List<Packet> sample =
        new ArrayList<>(requests.subList(Math.max(0, count - LATEST_REPLAYED), count));
    random.doubles(OTHERS_REPLAYED).forEach(at -> sample.add(requests.get((int) (at * count))));
    return sample;
  }

  /** Sends each from the device's own address, and waits until the server has dealt with it. */
  void replay(List<Packet> recorded, int serverPort) throws Exception {
    for (Packet request : recorded) {
      // A message id that is far from those in use, or CoAP's cache would answer, and not OSCORE.
      int latest = requests.get(requests.size() - 1).message().getMID();
      int id = (latest + 0x8000 + replays++ % 0x4000) & 0xffff;
      wire.inject(
          ByteBuffer.wrap(request.bytes()).putShort(MESSAGE_ID_OFFSET, (short) id).array(),
          serverPort);
      long deadline = System.nanoTime() + SECONDS.toNanos(Child.PATIENCE_SECONDS);
      while (read().stream().noneMatch(it -> !it.isRequest() && it.message().getMID() == id)) {
        assertThat(deadline - System.nanoTime()).as("time left for a replay's reply").isPositive();
        Thread.sleep(1);
      }
    }
  }

  int replays() {
    return replays;
  }

  @Override
  public void close() {
    wire.close();
  }
}
