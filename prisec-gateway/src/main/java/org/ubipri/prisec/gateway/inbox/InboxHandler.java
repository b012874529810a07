package org.ubipri.prisec.gateway.inbox;

import java.util.List;
import java.util.Optional;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.gateway.requests.ValueReader;
import org.ubipri.prisec.gateway.requests.ValueReaders;

/** {@code /inbox}: the value that a service has put for the device, to read or to observe. */
public final class InboxHandler implements RequestHandler {
  private final InboxTable table;
  private final ValueReaders<ValueReader> readers;

  public InboxHandler(InboxTable table, ChangeFeed feed) {
    this.table = table;
    this.readers = new ValueReaders<>("inbox", Changes.Kind.INBOX, this::deliver);
    feed.add(readers);
  }

  @Override
  public void handle(DeviceRequest request) {
    if (request.message().getCode() != Code.GET) {
      throw new Failure(Failure.Kind.BAD_METHOD, "/inbox takes only GET.");
    }
    readers.add(new ValueReader(request));
  }

  private void deliver(String device, List<ValueReader> to) {
    Optional<Payload> value = table.of(device);
    for (ValueReader reader : to) {
      // An empty inbox is no error, so that it can be observed before its first value.
      Response response = new Response(ResponseCode.CONTENT);
      value.ifPresent(
          it -> response.setPayload(it.bytes()).getOptions().setContentFormat(it.format()));
      readers.send(reader, response.getPayloadSize(), () -> reader.send(response));
    }
  }

  @Override
  public void tick() {
    readers.tick();
  }

  @Override
  public void retire() {
    readers.close();
  }
}
