package org.ubipri.prisec.gateway.listeners;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.forwarding.destination.UriSuffix;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;

/** The resources that the gateway answers at once, from nothing but the request and its routes. */
final class OwnResources {
  private OwnResources() {}

  static void echo(DeviceRequest request) {
    if (request.message().getCode() != Code.POST) {
      throw new Failure(Failure.Kind.BAD_METHOD, "/echo takes only POST.");
    }
    Response response = new Response(ResponseCode.CHANGED);
    if (request.options().hasContentFormat()) {
      response.getOptions().setContentFormat(request.options().getContentFormat());
    }
    response.setPayload(request.message().getPayload());
    request.answer(response);
  }

  /** Lists the inbox, the commands and the other paths that the device may use (RFC 6690). */
  static void discover(DeviceRequest request, boolean hasCommands, Stream<List<String>> paths) {
    if (request.message().getCode() != Code.GET) {
      throw new Failure(Failure.Kind.BAD_METHOD, "/.well-known/core takes only GET.");
    }
    Response response = new Response(ResponseCode.CONTENT);
    response.getOptions().setContentFormat(MediaTypeRegistry.APPLICATION_LINK_FORMAT);
    response.setPayload(
        Stream.concat(
                Stream.of(hasCommands ? "</inbox>;obs,</commands>;obs" : "</inbox>;obs"),
                paths.map(OwnResources::linkTo))
            .collect(Collectors.joining(",")));
    request.answer(response);
  }

  private static String linkTo(List<String> path) {
    return path.stream().map(UriSuffix::encode).collect(Collectors.joining("/", "</", ">"));
  }
}
