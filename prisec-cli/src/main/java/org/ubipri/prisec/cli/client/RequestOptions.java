package org.ubipri.prisec.cli.client;

import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.Locale;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.util.StringUtil;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.PayloadOptions;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.internal.text.UriParts;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that make up the request. */
final class RequestOptions {
  /** The largest body either way. Californium sets this much aside for a body of unknown size. */
  static final int MAX_BODY_BYTES = 16 << 20;

  private static final String OBSERVE = "observe";

  @Parameters(
      index = "0",
      paramLabel = "get|post|put|delete|observe",
      description = "What to do.",
      completionCandidates = Choices.Methods.class)
  private String method = "";

  @Parameters(
      index = "1",
      paramLabel = "URI",
      description = "The resource, such as coap://127.0.0.1/echo.")
  private String uri = "";

  @Mixin private final PayloadOptions payload = new PayloadOptions();

  @Option(
      names = "--non-confirmable",
      description = "Ask for no acknowledgement, and do not retransmit.")
  private boolean nonConfirmable;

  Request request() {
    String verb = Names.parse("method", method, new Choices.Methods().toArray());
    Request request =
        verb.equals(OBSERVE)
            ? Request.newGet().setObserve()
            : new Request(Code.valueOf(verb.toUpperCase(Locale.ROOT)));
    request.setConfirmable(!nonConfirmable);
    if (payload.isGiven()) {
      if (!request.isIntendedPayload()) {
        throw new InvalidInputException("Only post and put take a payload.");
      }
      request.setPayload(payload.body(MAX_BODY_BYTES));
    }
    request.getOptions().setContentFormat(payload.format());
    return address(request);
  }

  String uri() {
    return uri;
  }

  private Request address(Request request) {
    try {
      URI parsed = new URI(uri);
      String host = UriParts.hostOf(parsed);
      if (!"coap".equalsIgnoreCase(parsed.getScheme())
          || host == null
          || parsed.getRawFragment() != null) {
        throw new InvalidInputException(
            Text.quote(uri) + " is not of the form coap://HOST[:PORT]/PATH.");
      }
      UriParts.requireFitForCoap(parsed);
      // Californium's setURI would split at an encoded slash, drop a last one, and refuse
      // underscores.
      int port = UriParts.portOf(parsed);
      request.setDestinationContext(
          new AddressEndpointContext(
              InetAddress.getAllByName(host)[0], port > 0 ? port : CoAP.DEFAULT_COAP_PORT));
      if (!StringUtil.isLiteralIpAddress(host)) {
        request.getOptions().setUriHost(host.toLowerCase(Locale.ROOT));
      }
      UriParts.segmentsOf(parsed.getRawPath()).forEach(request.getOptions()::addUriPath);
      UriParts.parametersOf(parsed.getRawQuery()).forEach(request.getOptions()::addUriQuery);
      request.setUriIsApplied();
      return request;
    } catch (UnknownHostException e) {
      throw new InvalidInputException(
          "Cannot use " + Text.quote(uri) + ": cannot resolve host name.", e);
    } catch (URISyntaxException e) {
      throw new InvalidInputException(Text.quote(uri) + " is not a URI: " + e.getReason() + ".", e);
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(
          "Cannot use " + Text.quote(uri) + ": " + e.getMessage() + ".", e);
    }
  }
}
