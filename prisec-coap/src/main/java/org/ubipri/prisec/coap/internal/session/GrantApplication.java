package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.grant.GrantContexts;
import org.ubipri.prisec.coap.internal.grant.Offers;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.kdf.EphemeralKey;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

/**
 * A verified request for a grant, from its first ruling to its answer. It is exempt from the floor,
 * as it carries no user's data. A key exchange may have to wait, so the ruling is made again after
 * it.
 */
public final class GrantApplication {
  /** The answer to send, or else why there is none. */
  public record Issue(@Nullable Answer answer, @Nullable Verdict refusal) {
    public static Issue badOffer(String detail) {
      return new Issue(null, new Verdict.Refuse(Reason.BAD_OFFER, detail, 0));
    }
  }

  /** What the first ruling leaves: a refusal, or the way to a grant. */
  public sealed interface Reviewed {
    /** Whether {@link #finish} takes long enough to need a thread of its own. */
    boolean needsKeyExchange();

    /** Call it once. */
    Issue finish(LongSupplier clock);
  }

  private record Rejected(Issue issue) implements Reviewed {
    Rejected(Verdict verdict) {
      this(new Issue(null, verdict));
    }

    @Override
    public boolean needsKeyExchange() {
      return false;
    }

    @Override
    public Issue finish(LongSupplier clock) {
      return issue;
    }
  }

  private final class Approved implements Reviewed {
    private final Offer offer;
    private final byte @Nullable [] deviceKey;
    private final @Nullable Tenure tenure;
    private final Admission admission;
    private final Decision decision;

    Approved(
        Offer offer,
        byte @Nullable [] deviceKey,
        @Nullable Tenure tenure,
        Admission admission,
        Decision decision) {
      this.offer = offer;
      this.deviceKey = deviceKey;
      this.tenure = tenure;
      this.admission = admission;
      this.decision = decision;
    }

    @Override
    public boolean needsKeyExchange() {
      return deviceKey != null;
    }

    @Override
    public Issue finish(LongSupplier clock) {
      if (deviceKey == null) {
        return grant(null, null, clock.getAsLong());
      }
      EphemeralKey own = new EphemeralKey(authority.random());
      byte[] exchanged = own.agree(deviceKey);
      if (exchanged == null) {
        return Issue.badOffer("The offer's public key has low order.");
      }
      try {
        long now = clock.getAsLong();
        Reviewed current = reviewedAgain(now);
        return current instanceof Approved approved
            ? approved.grant(own.publicKey(), exchanged, now)
            : current.finish(clock);
      } finally {
        Arrays.fill(exchanged, (byte) 0);
      }
    }

    private Reviewed reviewedAgain(long now) {
      AccessChecks.Result result = check(now);
      if (result instanceof AccessChecks.Placed placed) {
        return placed.admission().rulesAs(admission)
            ? this
            : ruleOn(offer, deviceKey, tenure, placed.admission());
      }
      return new Rejected(((AccessChecks.Denied) result).verdict());
    }

    private Issue grant(byte @Nullable [] serverKey, byte @Nullable [] exchanged, long now) {
      while (true) {
        byte[] id = authority.unusedId();
        Answer answer =
            Answer.of(
                authority.randomBytes(Answer.RANDOM_BYTES),
                decision.cipher(),
                admission.grantLifetime(),
                id,
                tenure == null ? null : tenure.nextName(),
                serverKey);
        SecurityContext context =
            GrantContexts.ofServer(
                device.enrolment().credentials().masterSecret(),
                encodedOffer,
                answer,
                exchanged,
                authority.keys());
        ServerGrant grant =
            new ServerGrant(
                device, context, answer, tenure, serial, offer, source, ClockReading.at(now));
        if (!authority.register(grant)) {
          context.erase();
        } else if (device.add(grant)) {
          authority.reporter().granted(device.name(), decision);
          return new Issue(answer, null);
        } else {
          return Issue.badOffer("The offer is older than the device's other grants.");
        }
      }
    }
  }

  private final Authority authority;
  private final DeviceState device;
  private final long serial;
  private final byte[] encodedOffer;
  private final InetSocketAddress source;
  private final @Nullable Environment listener;

  private GrantApplication(
      DeviceState device,
      long serial,
      byte[] encodedOffer,
      InetSocketAddress source,
      @Nullable Environment listener) {
    this.authority = device.authority();
    this.device = device;
    this.serial = serial;
    this.encodedOffer = encodedOffer;
    this.source = source;
    this.listener = listener;
  }

  /**
   * Does all that is quick, so that a request which is refused costs no key exchange.
   *
   * @param serial the request's sequence number, which orders a device's grants
   */
  public static Reviewed review(
      OscoreSession session,
      long serial,
      byte[] encodedOffer,
      InetSocketAddress source,
      @Nullable Environment listener,
      long now) {
    return session instanceof ServerBase base
        ? new GrantApplication(base.state(), serial, encodedOffer, source, listener).review(now)
        : new Rejected(Issue.badOffer("A grant can only be requested under the base context."));
  }

  private Reviewed review(long now) {
    device.noteOffer();
    AccessChecks.Result result = check(now);
    if (result instanceof AccessChecks.Denied denied) {
      return new Rejected(denied.verdict());
    }
    Offers.Received received;
    try {
      received = Offers.decode(encodedOffer);
    } catch (CborException e) {
      return new Rejected(Issue.badOffer("The offer is malformed: " + e.getMessage() + "."));
    }
    Offer offer = authority.shared(received.offer());
    authority.reporter().offered(device.name(), offer, listener);
    // Taken now: if it ends during the wait, the grant is spent, rather than left without a name.
    Tenure tenure = received.asksForName() ? authority.succession().current() : null;
    return ruleOn(offer, received.publicKey(), tenure, ((AccessChecks.Placed) result).admission());
  }

  private AccessChecks.Result check(long now) {
    device.use(now);
    return authority.checks().checkForGrant(device, listener);
  }

  private Reviewed ruleOn(
      Offer offer, byte @Nullable [] deviceKey, @Nullable Tenure tenure, Admission admission) {
    Ruling ruling = admission.onOffer(offer);
    return ruling instanceof Ruling.Refused refused
        ? new Rejected(Verdict.Refuse.of(refused, admission.floor()))
        : new Approved(
            offer, deviceKey, tenure, admission, Objects.requireNonNull(ruling.decision()));
  }
}
