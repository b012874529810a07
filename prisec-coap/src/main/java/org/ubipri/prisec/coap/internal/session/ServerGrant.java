package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Offer;

/** A grant at the server. */
public final class ServerGrant extends ServerSession {
  /**
   * How long an expired grant is kept. A device that slept through the expiry, with no clock, then
   * learns for certain that its request did not run: by the renew signal, or else by an inquiry.
   */
  private static final long AFTERLIFE = Duration.ofHours(24).toNanos();

  private static final Verdict FORGED =
      new Verdict.Unusable(Reason.KEY_EXHAUSTED, "The grant has seen too many failed tags.");

  private final int id;
  private final long serial;
  private final Offer offer;
  private final ClockReading issued;
  private final long grantedNanos;
  private final long name;

  /** Null unless the device was told the grant's name. */
  private final @Nullable Tenure tenure;

  private volatile boolean erased;

  /** The answer went to {@code source}, so a device that has the grant can be reached there. */
  ServerGrant(
      DeviceState state,
      SecurityContext context,
      Answer answer,
      @Nullable Tenure tenure,
      long serial,
      Offer offer,
      InetSocketAddress source,
      ClockReading now) {
    super(state, context, source);
    this.id = idOf(answer.senderId());
    this.serial = serial;
    this.offer = offer;
    this.issued = now;
    this.tenure = tenure;
    this.name = Objects.requireNonNullElseGet(answer.name(), state.authority().random()::nextLong);
    this.grantedNanos = answer.lifetime().toNanos();
  }

  @Override
  public Verdict judge(@Nullable Environment listener, long now) {
    return isPastForgeryLimit() ? FORGED : super.judge(listener, now);
  }

  @Override
  Verdict decide(Admission admission, Peer peer) {
    Ruling ruling = admission.onOffer(offer);
    if (ruling instanceof Ruling.Admitted admitted) {
      return admitted.cipher() == peer.cipher()
          ? new Verdict.Serve(peer)
          : new Verdict.Renew(peer, admission.permits(peer.cipher()));
    }
    return Verdict.Refuse.of((Ruling.Refused) ruling, admission.floor());
  }

  /** Every offer that has a key gets an exchange. */
  @Override
  boolean isForwardSecret() {
    return offer.forwardSecrecy() != ForwardSecrecy.NONE;
  }

  @Override
  boolean isSpent(long lifetimeNanos, long now) {
    return now - issued.nanos() >= Math.min(grantedNanos, lifetimeNanos)
        || state().isRetired(this)
        || (tenure != null && tenure.isOver())
        || nearsLimit();
  }

  @Override
  public boolean isUnaccounted() {
    return tenure != null && !tenure.holds();
  }

  byte[] senderId() {
    return ByteBuffer.allocate(Integer.BYTES).putInt(id).array();
  }

  @Override
  public long name() {
    return name;
  }

  /** Whether the device may ask about its requests under this grant. */
  public boolean isNamed() {
    return tenure != null;
  }

  /** The same device's named grant, if this server holds it. */
  public @Nullable ServerGrant sibling(long otherName) {
    return state().grantNamed(otherName);
  }

  /** Marks a number as seen, and returns whether it had not been. */
  public boolean refuseForGood(long number) {
    return context().accept(context().bind(number));
  }

  /** Under the monitor, in which a number is accepted and its outcome opened in one step. */
  synchronized void addTo(Handover handover) {
    handover.addGrant(name, device(), context().window().highest());
    for (long gap : context().window().gaps()) {
      handover.add(new RequestId(name, gap), RequestOutcome.Bare.NOT_RUN);
    }
  }

  ClockReading issued() {
    return issued;
  }

  /** The device may have lost it in a reset, so the server's requests try its others first. */
  public void doubt() {
    state().doubt(this);
  }

  @Override
  public void confirm(InetSocketAddress source) {
    state().promote(this);
    if (!state().isRetired(this)) {
      super.confirm(source);
    }
  }

  @Override
  void reachForgeryLimit() {
    state().drop(this);
  }

  boolean hasExpired(long now) {
    return now - issued.nanos() >= grantedNanos;
  }

  /** Keeps the replay window, for inquiries. Other grants' keys follow from the base secret. */
  void eraseIfEnded(long now) {
    if (isForwardSecret() && !erased && now - issued.nanos() - grantedNanos >= GrantHolder.LINGER) {
      erased = true;
      context().erase();
    }
  }

  boolean isErased() {
    return erased;
  }

  boolean isStale(long now) {
    return now - issued.nanos() - grantedNanos >= AFTERLIFE;
  }

  /** A grant's sender id as the key by which it is looked up. */
  static int idOf(byte[] senderId) {
    int id = 0;
    for (byte part : senderId) {
      id = id << Byte.SIZE | Byte.toUnsignedInt(part);
    }
    return id;
  }

  int id() {
    return id;
  }

  long serial() {
    return serial;
  }
}
