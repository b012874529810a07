package org.ubipri.prisec.coap.internal.bounds;

import java.util.function.BooleanSupplier;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;

/**
 * Marks a response that may be sent again only while it holds. It is an observer so that each block
 * inherits it.
 */
public final class Perishable extends MessageObserverAdapter {
  private final BooleanSupplier holds;

  public Perishable(BooleanSupplier holds) {
    super(true);
    this.holds = holds;
  }

  public static @Nullable Perishable of(Response response) {
    return response.getMessageObserver(Perishable.class);
  }

  public static boolean hasLapsed(@Nullable Response response) {
    Perishable mark = response == null ? null : of(response);
    return mark != null && mark.hasLapsed();
  }

  boolean hasLapsed() {
    return !holds.getAsBoolean();
  }

  /** For a response that is made of another's options and payload. */
  static void passOn(Response original, Response copy) {
    Perishable mark = of(original);
    if (mark != null) {
      copy.addMessageObserver(mark);
    }
  }
}
