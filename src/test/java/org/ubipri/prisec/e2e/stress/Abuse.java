package org.ubipri.prisec.e2e.stress;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.option.OpaqueOptionDefinition;
import org.ubipri.prisec.coap.internal.grant.Offers;
import org.ubipri.prisec.selection.Offer;

/** What a rogue sends in one round of a flood. */
interface Abuse {
  void by(Rogue rogue, int round) throws IOException;

  static void startUpload(Rogue rogue, int round) throws IOException {
    Request block = Request.newPost().setPayload(new byte[16]);
    block.getOptions().setBlock1(0, true, 0).addUriQuery("n=" + round);
    rogue.send(block, "echo");
  }

  /** It fetches two blocks of each. */
  static void startDownload(Rogue rogue, int round) throws IOException {
    Request block = Request.newGet();
    block.getOptions().setBlock2(5, false, round % 2).addUriQuery("n=" + round / 2);
    rogue.send(block, "inbox");
  }

  static void askForGrant(Rogue rogue, int round) throws IOException {
    byte[] offer = Offers.encode(new byte[] {1}, Offer.any().withMessageBytes(round + 1), null);
    rogue.send(Request.newPost().setPayload(offer), ".well-known/prisec");
  }

  static void observe(Rogue rogue, int round) throws IOException {
    Request registration = Request.newGet().setObserve();
    registration.getOptions().addUriQuery("n=" + round);
    rogue.send(registration, "inbox");
  }

  static void postToStalledUpstream(Rogue rogue, int round) throws IOException {
    String route = round % 2 == 0 ? "stalled-http" : "stalled-coap";
    rogue.send(Request.newPost().setPayload(new byte[1024]), route);
  }

  static Abuse senselessBlocks(Random random) {
    int[] sizes = {0, 1, 65_536, 65_537, Integer.MAX_VALUE, -1};
    int[] numbers = {0, 0, 1, 2, 127, 128, (1 << 20) - 1};
    // Californium itself writes no Size1 beyond 2^31.
    OpaqueOptionDefinition anySize = new OpaqueOptionDefinition(60, "Size1");
    return (rogue, round) -> {
      boolean reads = random.nextBoolean();
      Request request = new Request(reads ? Code.GET : Code.POST);
      OptionSet options = request.getOptions();
      if (random.nextBoolean()) {
        int szx = random.nextInt(7);
        options.setBlock1(szx, random.nextBoolean(), numbers[random.nextInt(numbers.length)]);
        if (reads) {
          request.setUnintendedPayload();
        }
        request.setPayload(new byte[random.nextBoolean() ? 16 << szx : random.nextInt(16)]);
      }
      if (random.nextBoolean()) {
        options.setBlock2(
            random.nextInt(7), random.nextBoolean(), numbers[random.nextInt(numbers.length)]);
      }
      if (random.nextBoolean()) {
        int size = sizes[random.nextInt(sizes.length)];
        options.addOtherOption(anySize.create(ByteBuffer.allocate(4).putInt(size).array()));
      }
      if (random.nextInt(4) == 0) {
        options.setObserve(random.nextInt(3));
      }
      rogue.send(request, reads ? "inbox" : "echo");
    };
  }
}
