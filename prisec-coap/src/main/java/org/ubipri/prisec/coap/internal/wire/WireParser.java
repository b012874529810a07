package org.ubipri.prisec.coap.internal.wire;

import org.eclipse.californium.core.coap.CoAPMessageFormatException;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionNumberRegistry;
import org.eclipse.californium.core.coap.OptionNumberRegistry.OptionFormat;
import org.eclipse.californium.core.coap.option.OpaqueOptionDefinition;
import org.eclipse.californium.core.coap.option.OptionDefinition;
import org.eclipse.californium.core.coap.option.OptionRegistry;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.elements.util.DatagramReader;
import org.jspecify.annotations.Nullable;

/**
 * Knows which options this endpoint understands, inside the protection and outside. Californium's
 * default registry claims to know every number, and lists Q-Block without implementing it.
 */
public final class WireParser extends UdpDataParser {
  /** Critical, and the last of the numbers for experiments. */
  private static final int UNLIKELY_NUMBER = 65_535;

  private final boolean registryClaimsAll;

  public WireParser(boolean strictEmptyMessages, OptionRegistry registry) {
    super(strictEmptyMessages, registry);
    OptionDefinition probe = registry.getDefinitionByNumber(UNLIKELY_NUMBER);
    this.registryClaimsAll = probe != null && probe.getFormat() == OptionFormat.UNKNOWN;
  }

  /** An unknown option is kept if it is elective, and is null if it is critical. */
  @Override
  public @Nullable Option createOption(int code, int number, byte[] value) {
    OptionDefinition definition = optionRegistry.getDefinitionByNumber(code, number);
    if (OptionNumberRegistry.isCritical(number)) {
      return definition != null && isUnderstood(definition) ? definition.create(value) : null;
    }
    return definition != null
        ? definition.create(value)
        : new OpaqueOptionDefinition(number, "Unknown (" + number + ")", false).create(value);
  }

  @SuppressWarnings("ReferenceEquality") // An application may bring a Q-Block of its own.
  private boolean isUnderstood(OptionDefinition definition) {
    if (registryClaimsAll && definition.getFormat() == OptionFormat.UNKNOWN) {
      return optionRegistry.getDefinitionByName(definition.getName()) != null;
    }
    return definition != StandardOptionRegistry.Q_BLOCK_1
        && definition != StandardOptionRegistry.Q_BLOCK_2;
  }

  /**
   * A critical option that is not understood is left for the {@code RequestGate}, which limits
   * replies.
   */
  @Override
  public void parseOptionsAndPayload(DatagramReader reader, Message message) {
    try {
      Decoding.fillOuter(message, reader.readBytesLeft(), this);
    } catch (MessageFormatException e) {
      throw new CoAPMessageFormatException(
          e.getMessage(),
          message.getToken(),
          message.getMID(),
          message.getRawCode(),
          message.isConfirmable());
    }
  }
}
