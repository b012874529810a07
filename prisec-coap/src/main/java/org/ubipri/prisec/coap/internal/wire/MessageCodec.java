package org.ubipri.prisec.coap.internal.wire;

import java.util.Collections;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionNumberRegistry;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.serialization.DataParser;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;

/** Converts between Californium's messages and their protected form (RFC 8613, section 4). */
public final class MessageCodec {
  private final DataParser parser;

  public MessageCodec(DataParser parser) {
    this.parser = parser;
  }

  /**
   * Gives a request its envelope.
   *
   * @param content what to say: the request itself, or what stands in for it
   * @param extras options of ours that go inside, which the application's request must not keep
   */
  public static Binding seal(
      Request request, Request content, List<Option> extras, SecurityContext context) {
    List<Option> options = content.getOptions().asSortedList();
    for (Option extra : extras) {
      options.removeIf(option -> option.getNumber() == extra.getNumber());
      options.add(extra);
      Collections.sort(options);
    }
    byte[] buffer = plaintext(content, options, context);
    Binding binding = context.protectRequest(buffer);

    OptionSet outer = new OptionSet();
    copyClassU(request.getOptions(), outer);
    Integer observe = content.getOptions().getObserve();
    if (observe != null) {
      outer.setObserve(observe);
    }
    outer.setOscore(context.optionOf(binding));
    Code code = observe == null ? Code.POST : Code.FETCH;
    OuterMessage.attach(request, code.value, outer.asSortedList(), buffer);
    return binding;
  }

  /**
   * Gives a response its envelope.
   *
   * @param observed whether its request had the Observe option
   */
  public static void seal(
      Response response, Binding request, boolean observed, SecurityContext context) {
    seal(response, request, observed, false, context);
  }

  /** The same, with a notification's number inside the protection too if {@code numberInside}. */
  public static void seal(
      Response response,
      Binding request,
      boolean observed,
      boolean numberInside,
      SecurityContext context) {
    OptionSet inner = response.getOptions();
    List<Option> options = inner.asSortedList();
    Integer observe = inner.getObserve();
    if (observe != null && !numberInside) {
      // Section 4.1.3.5.2: the inner Observe is empty, as the Partial IV orders notifications.
      options.replaceAll(
          option ->
              option.getNumber() == OptionNumberRegistry.OBSERVE
                  ? StandardOptionRegistry.OBSERVE.create(0)
                  : option);
    }
    byte[] buffer = plaintext(response, options, context);
    byte[] value = context.protectResponse(request, observed || observe != null, buffer);
    Option oscore = StandardOptionRegistry.OSCORE.create(value);
    List<Option> outer =
        observe == null
            ? List.of(oscore)
            : List.of(StandardOptionRegistry.OBSERVE.create(observe), oscore);
    ResponseCode code = observed ? ResponseCode.CONTENT : ResponseCode.CHANGED;
    OuterMessage.attach(response, code.value, outer, buffer);
  }

  /**
   * Rebuilds the request inside a verified one.
   *
   * @throws MessageFormatException if the plaintext is not a request that we understand
   */
  public Request request(Request outer, byte[] plaintext) {
    Request inner = new Request(Code.valueOf(Byte.toUnsignedInt(plaintext[0])));
    if (inner.getCode() == null) {
      throw new MessageFormatException("The protected request is empty");
    }
    copyClassU(outer.getOptions(), fill(inner, outer, plaintext));
    inner.setScheme(outer.getScheme());
    return inner;
  }

  /**
   * Rebuilds the response inside a verified one.
   *
   * @throws MessageFormatException if the plaintext is not a response that we understand
   */
  public Response response(Response outer, byte[] plaintext) {
    int code = Byte.toUnsignedInt(plaintext[0]);
    if (!CoAP.isResponse(code)) {
      throw new MessageFormatException("The protected message is no response");
    }
    Response inner = new Response(ResponseCode.valueOf(code));
    fill(inner, outer, plaintext);
    Long application = outer.getApplicationRttNanos();
    Long transmission = outer.getTransmissionRttNanos();
    if (application != null && transmission != null) {
      inner.setApplicationRttNanos(application);
      inner.setTransmissionRttNanos(transmission);
    }
    return inner;
  }

  /** Returns the inner options. */
  private OptionSet fill(Message inner, Message outer, byte[] plaintext) {
    inner.setType(outer.getType());
    inner.setMID(outer.getMID());
    inner.setToken(outer.getToken());
    inner.setLocalAddress(outer.getLocalAddress());
    inner.setNanoTimestamp(outer.getNanoTimestamp());
    inner.addMessageSize(outer.getMessageSize());
    OptionSet options = Decoding.fill(inner, plaintext, parser);
    if (options.hasOscore()) {
      throw new MessageFormatException("OSCORE inside OSCORE");
    }
    return options;
  }

  private static byte[] plaintext(Message message, List<Option> options, SecurityContext context) {
    options.removeIf(option -> Encoding.isClassU(option.getNumber()));
    return Encoding.plaintext(
        message.getRawCode(), options, message.getPayload(), context.cipher().tagBytes());
  }

  private static void copyClassU(OptionSet from, OptionSet to) {
    if (from.hasUriHost()) {
      to.setUriHost(from.getUriHost());
    }
    if (from.hasUriPort()) {
      to.setUriPort(from.getUriPort());
    }
    if (from.hasProxyScheme()) {
      to.setProxyScheme(from.getProxyScheme());
    }
  }
}
