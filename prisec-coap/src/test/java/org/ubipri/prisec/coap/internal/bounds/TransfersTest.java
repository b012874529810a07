package org.ubipri.prisec.coap.internal.bounds;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.core.network.stack.BlockwiseLayer;
import org.eclipse.californium.core.network.stack.Layer;
import org.eclipse.californium.elements.config.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Rig;

/** Holds the bounds on transfers to what Californium's block-wise layer does. */
class TransfersTest {
  private static final InetSocketAddress PEER =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 5683);

  private final Configuration config =
      Rig.configuration()
          .set(CoapConfig.MAX_MESSAGE_SIZE, 32)
          .set(CoapConfig.PREFERRED_BLOCK_SIZE, 32)
          .set(CoapConfig.MAX_RESOURCE_BODY_SIZE, 160);

  /** Stands above and below a layer, and keeps what comes out of it. */
  private static final class Ends extends AbstractLayer implements TransferLimitLayer.Assembly {
    final List<String> seen = new ArrayList<>();
    final List<Message> sent = new ArrayList<>();

    <T extends Layer> T around(T layer) {
      layer.setUpperLayer(
          new AbstractLayer() {
            @Override
            public void receiveRequest(Exchange exchange, Request request) {
              Ends.this.receiveRequest(exchange, request);
            }
          });
      layer.setLowerLayer(this);
      return layer;
    }

    @Override
    public void receiveRequest(Exchange exchange, Request request) {
      assertThat(exchange.getRequest()).isSameAs(request);
      seen.add("whole " + describe(request) + exchange.getBlock1ToAck());
    }

    @Override
    public void sendRequest(Exchange exchange, Request request) {
      sent.add(request);
    }

    @Override
    public void sendResponse(Exchange exchange, Response response) {
      sent.add(response);
      // The words of an error are our own.
      Object content = response.isError() ? response.getOptions().getBlock1() : describe(response);
      seen.add(response.getCode().name() + response.isInternal() + content);
    }

    @Override
    public void offer(Request block, Runnable join, Consumer<String> refuse) {
      join.run();
    }

    @Override
    public void report(Exchange exchange, Reason reason, String detail) {}

    private static String describe(Message message) {
      return message.getMID()
          + " "
          + message.getToken()
          + message.getOptions()
          + message.getPayloadString();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void uploadsAreAssembledAndRefusedAsCaliforniumDoesIt(boolean strict) {
    config.set(CoapConfig.BLOCKWISE_STRICT_BLOCK1_OPTION, strict);
    Ends ours = new Ends();
    Ends theirs = new Ends();

    upload(ours.around(new TransferLimitLayer(ours, config, () -> 1)));
    upload(theirs.around(blockwise()));

    assertThat(ours.seen).isEqualTo(theirs.seen);
    for (String kind :
        List.of("whole", "CONTINUE", "REQUEST_ENTITY_INCOMPLETE", "REQUEST_ENTITY_TOO_LARGE")) {
      assertThat(ours.seen).filteredOn(it -> it.startsWith(kind)).hasSizeGreaterThan(50);
    }
  }

  /** Mostly the next block of an upload, and now and then one that is wrong in some way. */
  private static void upload(Layer layer) {
    Random random = new Random(1);
    int offset = 0;
    for (int id = 0; id < 5000; id++) {
      int szx = random.nextInt(3);
      int size = BlockOption.szx2Size(szx);
      int number = random.nextInt(12) == 0 ? random.nextInt(3) : offset / size;
      boolean more = random.nextInt(4) > 0;
      int bytes = more && random.nextInt(20) > 0 ? size : 5 + random.nextInt(size - 4);
      Request block = Request.newPost().setPayload((id + "-").repeat(bytes).substring(0, bytes));
      block.setMID(id).setToken(new byte[] {(byte) id});
      block.getOptions().setBlock1(szx, more, number).setContentFormat(random.nextInt(20) / 19);
      if (random.nextInt(5) == 0) {
        block.getOptions().setSize1(160).setBlock2(random.nextInt(2), false, 0);
      }
      String device = random.nextInt(20) == 0 ? "other" : "lamp";
      block.setSourceContext(new NamedSource(PEER, device));
      layer.receiveRequest(new Exchange(block, device, Exchange.Origin.REMOTE, null), block);
      offset = more ? number * size + bytes : 0;
    }
  }

  @Test
  void droppingARequestsTransferTellsOnlyTheLayer() {
    Ends ends = new Ends();
    BlockwiseLayer layer = ends.around(blockwise());
    Request whole = Request.newPost();
    prepare(whole, ends);
    layer.sendRequest(exchange(whole, Exchange.Origin.LOCAL), whole);
    assertThat(layer.isEmpty()).isFalse();

    BlockTransfer.of(ends.sent.get(0), whole).drop();

    assertThat(layer.isEmpty()).isTrue();
    assertThat(ends.seen).doesNotContain("cancelled");
  }

  @Test
  void droppingAResponsesTransferAtALaterBlockTellsOnlyTheLayer() {
    Ends ends = new Ends();
    BlockwiseLayer layer = ends.around(blockwise());
    Exchange first = exchange(get(0), Exchange.Origin.REMOTE);
    Response whole = new Response(ResponseCode.CONTENT);
    prepare(whole, ends);
    ResponseBody.attach(first, whole);
    layer.sendResponse(first, whole);
    Request next = get(1);
    layer.receiveRequest(exchange(next, Exchange.Origin.REMOTE), next);
    assertThat(layer.isEmpty()).isFalse();

    Response block = (Response) ends.sent.get(1);
    BlockTransfer.of(block, ResponseBody.wholeOf(block)).drop();

    assertThat(layer.isEmpty()).isTrue();
    assertThat(ends.seen).doesNotContain("cancelled");
    assertThat(BlockTransfer.of(whole, ResponseBody.wholeOf(whole))).isNull();
  }

  private static void prepare(Message whole, Ends ends) {
    whole.setPayload(new byte[100]).setDestinationContext(new NamedSource(PEER, "lamp"));
    whole.addMessageObserver(
        new MessageObserverAdapter() {
          @Override
          public void onCancel() {
            ends.seen.add("cancelled");
          }
        });
  }

  private static Request get(int block) {
    Request request = Request.newGet();
    request.getOptions().setBlock2(1, false, block);
    request.setSourceContext(new NamedSource(PEER, "lamp"));
    return request;
  }

  private BlockwiseLayer blockwise() {
    return new BlockwiseLayer("", false, config, TransferLimitLayer.matcher());
  }

  private static Exchange exchange(Request request, Exchange.Origin origin) {
    return new Exchange(request, PEER, origin, null);
  }
}
