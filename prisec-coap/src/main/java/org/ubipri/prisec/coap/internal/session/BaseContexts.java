package org.ubipri.prisec.coap.internal.session;

import java.time.InstantSource;
import java.util.concurrent.CompletionException;
import java.util.function.IntToLongFunction;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.MasterKey;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.internal.oscore.SequenceNumbers;

/** Turns credentials, which are written from the device's side, into either end's context. */
final class BaseContexts {
  private BaseContexts() {}

  /** Without grants every request takes a number, and the clock has too few for that. */
  static SecurityContext ofDevice(
      Credentials given, IntToLongFunction reserve, boolean usesGrants, KeyCache keys) {
    SequenceNumbers numbers =
        usesGrants
            ? SequenceNumbers.brieflyPaced(withReasons(reserve), new SteadyClock())
            : SequenceNumbers.durable(withReasons(reserve));
    return SecurityContext.durable(
        () -> masterKey(given), given.senderId(), given.recipientId(), numbers, keys);
  }

  static SecurityContext ofServer(
      Credentials given,
      IntToLongFunction reserve,
      long offset,
      InstantSource clock,
      KeyCache keys) {
    return SecurityContext.durable(
        () -> masterKey(given),
        /* senderId= */ given.recipientId(),
        /* recipientId= */ given.senderId(),
        SequenceNumbers.paced(withReasons(reserve), clock, offset),
        keys);
  }

  /** Gives whatever an application's store throws a reason. */
  static ProtectionException storeFailure(Throwable cause) {
    if (cause instanceof CompletionException && cause.getCause() != null) {
      return storeFailure(cause.getCause());
    }
    return cause instanceof ProtectionException known
        ? known
        : new ProtectionException(
            Reason.STORE_FAILED, "The context store failed: " + cause.getMessage(), cause);
  }

  private static MasterKey masterKey(Credentials given) {
    return new MasterKey(
        given.cipher(), given.masterSecret(), given.masterSalt(), given.idContext());
  }

  private static IntToLongFunction withReasons(IntToLongFunction reserve) {
    return count -> {
      try {
        return reserve.applyAsLong(count);
      } catch (SequenceNumbers.TooEarly e) {
        throw e;
      } catch (RuntimeException e) {
        throw storeFailure(e);
      }
    };
  }
}
