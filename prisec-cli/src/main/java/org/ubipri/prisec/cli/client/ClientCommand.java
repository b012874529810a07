package org.ubipri.prisec.cli.client;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapObserveRelation;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cli.support.BackendOption;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.ExitCode;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.ProfileOption;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.error.InvalidInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** {@code prisec client}. */
@Command(
    name = "client",
    description = "Send a protected request as a device, or observe a resource.",
    footer = {
      "  prisec client post coap://127.0.0.1/echo --credentials lamp/credentials.json --payload 21.5",
      "  prisec client observe coap://127.0.0.1/responses --credentials lamp/credentials.json --count 1"
    })
public final class ClientCommand implements Callable<Integer> {
  private static final long FAREWELL_MILLIS = 200;

  @Mixin private final RequestOptions arguments = new RequestOptions();

  @Option(
      names = "--credentials",
      paramLabel = "FILE",
      required = true,
      description = "The device's credentials. The file is rewritten, as it holds the counter.")
  private Path credentials = Path.of("");

  @Option(
      names = "--no-grants",
      description =
          "Use the base context for everything, as an OSCORE server other than PRISEC needs.")
  private boolean noGrants;

  @Option(
      names = "--repeatable",
      description = "Send a post, put or delete again if it is unknown whether it ran.")
  private boolean repeatable;

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "Stop observing after so many responses.")
  private @Nullable Integer count;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description =
          "How long to wait for the first response, and for each block. The default is ${DEFAULT-VALUE}.")
  private int timeoutSeconds = 20;

  @Option(
      names = "--allow",
      paramLabel = "CIPHER",
      split = ",",
      description = "Offer only these families or ciphers.",
      completionCandidates = Choices.CiphersAndFamilies.class)
  private String @Nullable [] allow;

  @Option(
      names = {"-v", "--verbose"},
      description = "Print each response's code and cipher on standard error.")
  private boolean verbose;

  @Mixin private final ProfileOption profile = new ProfileOption();
  @Mixin private final BackendOption backend = new BackendOption();
  @Mixin private final Output output = new Output();

  private final ResponsePrinter printer = new ResponsePrinter();

  @Override
  public Integer call() throws InterruptedException {
    Request request = arguments.request();
    checkOptions(request);
    Prisec prisec = profile.applyTo(Prisec.builder().nativeMode(backend.mode())).build();
    try (CredentialsFile file = CredentialsFile.open(credentials);
        PrisecClient client = clientOf(prisec, file)) {
      CoapClient coap = client.coapClient(arguments.uri());
      try {
        if (request.isObserve()) {
          observe(client, coap, request);
        } else {
          ResponseQueue responses = new ResponseQueue(request);
          coap.advanced(responses, repeatable ? PrisecClient.repeatable(request) : request);
          Response response = received(responses.next(Duration.ofSeconds(timeoutSeconds)), client);
          output.print(() -> json(response, client), out -> printer.print(response, false));
        }
      } finally {
        coap.shutdown();
      }
    }
    return ExitCode.DONE;
  }

  private void checkOptions(Request request) {
    if (timeoutSeconds < 1 || (count != null && count < 1)) {
      throw new InvalidInputException("--timeout and --count must be at least 1.");
    }
    if (count != null && !request.isObserve()) {
      throw new InvalidInputException("--count is only for observe.");
    }
    if (request.isObserve() && output.isJson() && count == null) {
      throw new InvalidInputException("--json prints one value, so observe needs --count with it.");
    }
    if (noGrants && allow != null) {
      throw new InvalidInputException(
          "--allow chooses among grants. With --no-grants the credentials fix the cipher.");
    }
  }

  private PrisecClient clientOf(Prisec prisec, CredentialsFile file) {
    Transport transport =
        Transport.udp(new InetSocketAddress(0))
            .withConfiguration(
                Transport.defaultConfiguration()
                    .set(CoapConfig.MAX_RESOURCE_BODY_SIZE, RequestOptions.MAX_BODY_BYTES));
    PrisecClient.Builder builder = PrisecClient.builder(prisec, file).transport(transport);
    if (allow != null) {
      builder.offer(prisec.offer().withCiphersNamed(allow));
    }
    return (noGrants ? builder.withoutGrants() : builder).build();
  }

  private void observe(PrisecClient client, CoapClient coap, Request request)
      throws InterruptedException {
    ResponseQueue responses = new ResponseQueue(request);
    CoapObserveRelation relation = coap.observe(request, responses);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cancel(relation)));
    ArrayNode collected = JsonNodeFactory.instance.arrayNode();
    try {
      for (long seen = 0; count == null || seen < count; seen++) {
        Response response =
            received(responses.next(seen == 0 ? Duration.ofSeconds(timeoutSeconds) : null), client);
        if (output.isJson()) {
          collected.add(json(response, client));
        } else {
          printer.print(response, true);
        }
        if (!response.isNotification()) {
          output.remark("prisec: The server sends no further notifications.");
          break;
        }
      }
    } finally {
      cancel(relation);
    }
    output.print(() -> collected, out -> {});
  }

  /** Tells the server, so that it does not go on notifying a socket that is closed. */
  private static void cancel(CoapObserveRelation relation) {
    if (relation.isCanceled()) {
      return;
    }
    relation.proactiveCancel();
    try {
      Thread.sleep(FAREWELL_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Response received(Response response, PrisecClient client) {
    if (verbose) {
      String cipher = client.cipher().map(it -> " under " + it).orElse("");
      output.remark(ResponsePrinter.describe(response) + cipher);
    }
    ResponsePrinter.requireSuccess(response);
    return response;
  }

  private static ObjectNode json(Response response, PrisecClient client) {
    return ResponsePrinter.json(response, client.cipher().orElse(null));
  }
}
