package org.ubipri.prisec.coap.internal.server;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.EndpointContextMatcher;
import org.eclipse.californium.elements.UdpEndpointContextMatcher;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.bounds.RequestSource;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.RequestOutcome;
import org.ubipri.prisec.coap.internal.session.ServerSession;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.Replies;

/**
 * A request whose tag has verified, kept on the request itself as its source context. Once the
 * request is admitted, it gets a copy whose principal is the device.
 */
public final class Arrival extends AddressEndpointContext implements VerifiedSource {
  private final OscoreSession session;
  private final Binding binding;
  private final Object transferScope;
  private final List<Option> requestTags;
  private final RequestCopies copies;
  private final @Nullable AdmittedRequest admitted;
  private byte @Nullable [] plaintext;
  private Outcomes.@Nullable Pending pending;

  Arrival(InetSocketAddress source, OscoreSession session, Binding binding, byte[] plaintext) {
    super(source);
    this.session = session;
    this.binding = binding;
    this.transferScope = session.transferScope();
    this.requestTags = List.of();
    this.copies = new RequestCopies(session, binding.sequenceNumber());
    this.admitted = null;
    this.plaintext = plaintext;
  }

  private Arrival(
      Arrival verified, @Nullable Peer peer, List<Option> requestTags, AdmittedRequest admitted) {
    super(verified.getPeerAddress(), peer);
    this.session = verified.session;
    this.binding = verified.binding;
    this.transferScope = session.transferScope();
    this.requestTags = requestTags;
    this.copies = verified.copies;
    this.pending = verified.pending;
    this.admitted = admitted;
  }

  /** The arrival of a remote exchange's latest request. */
  static Arrival of(Exchange exchange) {
    return (Arrival) exchange.getCurrentRequest().getSourceContext();
  }

  Arrival admittedAs(@Nullable Peer peer, List<Option> requestTags, AdmittedRequest given) {
    return new Arrival(this, peer, requestTags, given);
  }

  @Nullable AdmittedRequest admitted() {
    return admitted;
  }

  void reportTo(Outcomes.Pending opened) {
    pending = opened;
  }

  boolean isTracked() {
    return pending != null;
  }

  /** Records what became of the request. Returns whether an inquiry has taken the reply over. */
  boolean settle(RequestOutcome outcome) {
    return pending != null && pending.settle(outcome);
  }

  @Override
  public String device() {
    return Objects.toString(session.device(), "");
  }

  @Override
  public OscoreSession session() {
    return session;
  }

  @Override
  public Object owner() {
    return session.owner();
  }

  @Override
  public Object uploader() {
    return session.owner();
  }

  @Override
  public long number() {
    return binding.sequenceNumber();
  }

  @Override
  public boolean isMissing(long number) {
    return session.context().window().isFresh(number);
  }

  @Override
  public boolean isUnderGrant() {
    return session.context().isEphemeral();
  }

  @Override
  public @Nullable RunningRequest running() {
    return session instanceof ServerSession ? admitted : null;
  }

  public Binding binding() {
    return binding;
  }

  @Override
  public void report(Reporter reporter, Reason reason, String detail) {
    reporter.refused(reason, session.device(), getPeerAddress(), detail);
  }

  /** Reports a verdict that does not let the request run, and returns what tells the peer of it. */
  public Response refuse(Verdict verdict, boolean hasRun, Reporter reporter) {
    if (verdict instanceof Verdict.Unusable unusable) {
      report(reporter, unusable.reason(), unusable.detail());
    } else if (verdict instanceof Verdict.Refuse refusal) {
      report(reporter, refusal.reason(), refusal.detail());
    }
    return Replies.refusal(verdict, hasRun);
  }

  /** Hands the plaintext over once, so that the deduplicator does not hold a second copy. */
  byte @Nullable [] takePlaintext() {
    byte[] taken = plaintext;
    plaintext = null;
    return taken;
  }

  @Override
  public RequestCopies request() {
    return copies;
  }

  @Override
  public boolean wasRepeated() {
    return copies.wasRepeated();
  }

  /** Blocks match if one device sent them with the same Request-Tags (RFC 9175, section 3.3). */
  @Override
  public boolean sharesTransferWith(RequestSource next) {
    if (!(next instanceof Arrival other)) {
      return false;
    }
    // A block ends every transfer but those at the exit, whose reply may be what told of the block.
    boolean continues =
        transferScope.equals(other.transferScope)
            || ((isAtExit() || other.isAtExit()) && session.owner().equals(other.session.owner()));
    return continues && requestTags.equals(other.requestTags);
  }

  private boolean isAtExit() {
    return admitted != null && admitted.isAtExit();
  }

  /**
   * A request is a duplicate only if it is the same protected request. A device that restarts with
   * the same port and message id would otherwise be sent the reply to an old one.
   */
  public static EndpointContextMatcher matcher() {
    return new UdpEndpointContextMatcher() {
      @Override
      public boolean isToBeSent(EndpointContext earlier, EndpointContext later) {
        if (later instanceof Arrival arrival) {
          return earlier instanceof Arrival previous && previous.copies.equals(arrival.copies);
        }
        return super.isToBeSent(earlier, later);
      }
    };
  }
}
