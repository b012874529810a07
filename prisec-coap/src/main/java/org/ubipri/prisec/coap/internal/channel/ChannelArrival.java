package org.ubipri.prisec.coap.internal.channel;

import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.NoResponseOption;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.SecureTransport;
import org.ubipri.prisec.coap.exchange.SessionContext;
import org.ubipri.prisec.coap.internal.bounds.RequestSource;
import org.ubipri.prisec.coap.internal.server.RunningRequest;
import org.ubipri.prisec.coap.internal.server.VerifiedSource;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.coap.internal.wire.Requests;

/**
 * The source context of a message that came in a session. Once a request is admitted, it gets a
 * copy whose principal is the device.
 */
final class ChannelArrival extends AddressEndpointContext
    implements SessionContext, VerifiedSource, RunningRequest {
  private final Channel channel;
  private final long record;
  private final boolean uploads;
  private final List<Option> requestTags;
  private final @Nullable NoResponseOption unwanted;
  private long request;
  private boolean repeated;
  private volatile @Nullable Verdict withdrawal;

  ChannelArrival(Channel channel, long record) {
    super(channel.getPeerAddress());
    this.channel = channel;
    this.record = record;
    this.uploads = false;
    this.requestTags = List.of();
    this.unwanted = null;
  }

  ChannelArrival(ChannelArrival verified, @Nullable Peer peer, OptionSet options) {
    super(verified.getPeerAddress(), peer);
    this.channel = verified.channel;
    this.record = verified.record;
    this.request = verified.request;
    this.repeated = verified.repeated;
    this.uploads = options.hasBlock1();
    this.requestTags = options.getOthers(StandardOptionRegistry.REQUEST_TAG);
    this.unwanted = Requests.takeNoResponse(options);
  }

  static ChannelArrival of(Exchange exchange) {
    return (ChannelArrival) exchange.getCurrentRequest().getSourceContext();
  }

  Channel channel() {
    return channel;
  }

  /** Before the request gets an exchange. */
  void identify(long number, boolean isRetransmission) {
    request = number;
    repeated = isRetransmission;
  }

  boolean isUnwanted(Response response) {
    return Replies.isUnwanted(response, unwanted);
  }

  /** Why the request was not run after all, if it was not. */
  @Nullable Verdict withdrawal() {
    return withdrawal;
  }

  @Override
  public SecureTransport.Session transportSession() {
    return channel.transportSession();
  }

  @Override
  public Endpoint endpoint() {
    return channel.endpoint();
  }

  @Override
  public String device() {
    return transportSession().device();
  }

  /** It is only compared among those of one session. */
  @Override
  public Object request() {
    return request;
  }

  /**
   * A download may go on after a new handshake. An upload may not, since a new session may use an
   * old Request-Tag again (RFC 9175, section 3.5.1).
   */
  @Override
  public boolean sharesTransferWith(RequestSource next) {
    return next instanceof ChannelArrival other
        && (other.uploads ? channel.equals(other.channel) : owner().equals(other.owner()))
        && device().equals(other.device())
        && requestTags.equals(other.requestTags);
  }

  @Override
  public Object session() {
    return channel;
  }

  @Override
  public Object owner() {
    return transportSession().credential();
  }

  @Override
  public Object uploader() {
    return channel;
  }

  @Override
  public long number() {
    return record;
  }

  /** A record that was lost may have been any message, and may come again under a new number. */
  @Override
  public boolean isMissing(long number) {
    return false;
  }

  @Override
  public boolean wasRepeated() {
    return repeated;
  }

  @Override
  public boolean isUnderGrant() {
    return false;
  }

  @Override
  public @Nullable RunningRequest running() {
    return getPeerIdentity() == null ? null : this;
  }

  @Override
  public void report(Reporter reporter, Reason reason, String detail) {
    channel.report(reporter, reason, detail);
  }

  @Override
  public UUID idempotencyKey() {
    return channel.idempotencyKeyOf(request);
  }

  @Override
  public Optional<Peer> repeatFor(Exchange exchange) {
    Verdict verdict = channel.verdictOn(exchange.getRequest());
    if (!verdict.allowsData()) {
      withdrawal = verdict;
      // It takes the stack's usual way down, where the refusal replaces it.
      exchange.sendResponse(new Response(ResponseCode.SERVICE_UNAVAILABLE, true));
    }
    return Optional.ofNullable(verdict.peer());
  }
}
