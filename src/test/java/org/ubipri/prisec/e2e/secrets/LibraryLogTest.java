package org.ubipri.prisec.e2e.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.stack.BaseCoapStack;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.ubipri.prisec.cli.logging.DiscreetLogging;
import org.ubipri.prisec.testkit.SecretSearch;

/** Californium warns with a whole message when it fails to handle one, which no test can cause. */
class LibraryLogTest {
  @Test
  void aLibrarysWarningKeepsItsWordsAndItsCauseButNotAMessagesContent() {
    SecretSearch search = new SecretSearch();
    Request request = Request.newPost().setPayload(search.invent("payload"));
    request.setMID(7);
    request.getOptions().addUriQuery("key=" + search.invent("query"));
    DiscreetLogging logging = new DiscreetLogging();
    logging.initialize();
    Logger library = logging.getLoggerFactory().getLogger(BaseCoapStack.class.getName());
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    PrintStream console = System.err;

    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      library.warn("error send request {} to {}", request, "{}", new IOException("no route"));
    } finally {
      System.setErr(console);
    }

    assertThat(search.in(request.toString()).toString()).contains("payload,", "query,");
    assertThat(search.in(log.toByteArray())).isEmpty();
    assertThat(log.toString(UTF_8))
        .contains("error send request Request with message id 7 to {}", "IOException: no route");
  }
}
