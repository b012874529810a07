package org.ubipri.prisec.gateway.listeners.dtls;

import java.util.Objects;
import java.util.concurrent.CompletionException;
import org.eclipse.californium.scandium.dtls.HandshakeException;
import org.eclipse.californium.scandium.dtls.Handshaker;
import org.eclipse.californium.scandium.dtls.SessionAdapter;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.internal.text.Text;

/** Tells the operator why a handshake failed, which the client is not told. */
final class HandshakeFailures extends SessionAdapter {
  private final DtlsSessions sessions;
  private final DtlsTransport.Diary diary;

  HandshakeFailures(DtlsSessions sessions, DtlsTransport.Diary diary) {
    this.sessions = sessions;
    this.diary = diary;
  }

  /** The client's Finished did not decrypt, which is all that a wrong key or identity shows. */
  void unproven(Handshakes.Attempt attempt) {
    String identity = attempt.identity();
    String device = attempt.device();
    if (device == null) {
      report(
          attempt, Reason.UNKNOWN_IDENTITY, null, "No device has the identity " + identity + ".");
    } else if (sessions.isActive(device)) {
      // Or anyone who knows an identity could make its device look broken.
      report(
          attempt,
          Reason.WRONG_KEY,
          null,
          "A handshake as %s had a wrong key, while %s works in another session."
              .formatted(identity, Text.quote(device)));
    } else {
      report(attempt, Reason.WRONG_KEY, device, "A handshake as " + identity + " had a wrong key.");
    }
  }

  void lookupFailed(Handshakes.Attempt attempt, Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    String why = Objects.requireNonNullElse(cause, failure).getMessage();
    report(
        attempt,
        Reason.STORE_FAILED,
        null,
        "No key could be had for " + attempt.identity() + ": " + why);
  }

  void displaced(Handshakes.Attempt attempt) {
    report(
        attempt, Reason.NO_ROOM, null, "An unfinished handshake had to make way for a newer one.");
  }

  /** One that times out, or that its client begins again, says nothing about a device. */
  @Override
  public void handshakeFailed(Handshaker handshaker, Throwable error) {
    if (error instanceof HandshakeException && !handshaker.hasContextEstablished()) {
      String cause = Text.printable(String.valueOf(error.getMessage()));
      diary.failed(
          Reason.HANDSHAKE_FAILED,
          null,
          null,
          handshaker.getPeerAddress(),
          "A client needs DTLS 1.2, a pre-shared key, and AES in GCM or CCM. Scandium says: "
              + cause);
    }
  }

  private void report(
      Handshakes.Attempt attempt, Reason reason, @Nullable String device, String detail) {
    if (attempt.isFirstFailure()) {
      diary.failed(reason, device, attempt.identity(), attempt.address, detail);
    }
  }
}
