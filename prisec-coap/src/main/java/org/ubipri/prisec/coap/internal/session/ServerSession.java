package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.kdf.Hkdf;
import org.ubipri.prisec.policy.Environment;

/** The server's end of a session. It decides again only when the place or the policy changes. */
public abstract class ServerSession extends OscoreSession {
  private record Judgement(Admission admission, Verdict verdict, long lifetimeNanos) {}

  private final DeviceState state;
  private volatile @Nullable Judgement last;

  ServerSession(
      DeviceState state, SecurityContext context, @Nullable InetSocketAddress verifiedAddress) {
    super(context, verifiedAddress);
    this.state = state;
  }

  /** With a sequence number, this names a request. */
  public abstract long name();

  abstract boolean isForwardSecret();

  /** What a level, an environment and a policy mean for this session's cipher. */
  abstract Verdict decide(Admission admission, Peer peer);

  /** Whether age or use has ended the session, given how long grants last where the device is. */
  abstract boolean isSpent(long lifetimeNanos, long now);

  @Override
  public Verdict judge(@Nullable Environment listener, long now) {
    state.use(now);
    AccessChecks.Result result = state.authority().checks().check(state, listener);
    return result instanceof AccessChecks.Placed placed
        ? judge(placed.admission(), now)
        : ((AccessChecks.Denied) result).verdict();
  }

  final Verdict judge(Admission admission, long now) {
    Judgement known = last;
    if (known == null || !known.admission().rulesAs(admission)) {
      Peer peer =
          new Peer(state.name(), admission.access(), context().cipher(), null, isForwardSecret());
      known =
          new Judgement(admission, decide(admission, peer), admission.grantLifetime().toNanos());
      last = known;
    }
    Verdict verdict = known.verdict();
    return verdict instanceof Verdict.Serve && isSpent(known.lifetimeNanos(), now)
        ? new Verdict.Renew(verdict.peer(), true)
        : verdict;
  }

  @Override
  public void confirm(InetSocketAddress source) {
    state.seenAt(source);
  }

  /** Derived from the device's secret, so that no device can give a request another's key. */
  public final UUID idempotencyKey(RequestId request) {
    CborWriter info = new CborWriter().array(3).text("PRISEC-REQUEST-1");
    info.integer(request.grant()).integer(request.number());
    Credentials own = enrolment().credentials();
    if (request.grant() == 0) {
      // A fleet can share a secret, and its base contexts all count alike.
      info.bytes(own.masterSalt()).bytes(own.senderId());
      Optional.ofNullable(own.idContext()).ifPresent(info::bytes);
    }
    ByteBuffer key =
        ByteBuffer.wrap(Hkdf.derive(own.masterSecret(), new byte[0], info.toBytes(), 16));
    // Version 4 and variant 2 of RFC 9562, which services that check a key's form expect.
    return new UUID((key.getLong() & ~0xF000L) | 0x4000L, (key.getLong() >>> 2) | Long.MIN_VALUE);
  }

  /** Frees what a session that falls idle can work out again. */
  final void rest() {
    last = null;
    context().shrink();
    echo().forgetChallenges();
  }

  final DeviceState state() {
    return state;
  }

  @Override
  public final String device() {
    return state.name();
  }

  /** Unlike the {@link #owner}, it stays equal when the device leaves memory and returns. */
  public final Enrolment enrolment() {
    return state.enrolment();
  }

  @Override
  public final Object owner() {
    return state;
  }

  @Override
  public final Object transferScope() {
    return state.transferScope();
  }
}
