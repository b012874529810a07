package org.ubipri.prisec.gateway.http;

import java.io.IOException;
import java.io.PrintWriter;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.http.HttpStatus;

/** What Spring Boot's properties cannot say about the server. */
final class TomcatSetup implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
  @Override
  public void customize(TomcatServletWebServerFactory factory) {
    // Under curl's default type, a CSV upload would be eaten as a form.
    factory.addConnectorCustomizers(connector -> connector.setParseBodyMethods(""));
    factory.addContextCustomizers(
        context -> context.getParent().getPipeline().addValve(new ProblemValve()));
  }

  /** Gives RFC 9457's form to the errors that Tomcat finds before Spring sees the request. */
  private static final class ProblemValve extends ErrorReportValve {
    @Override
    protected void report(Request request, Response response, @Nullable Throwable thrown) {
      HttpStatus status = HttpStatus.resolve(response.getStatus());
      if (status != null
          && status.isError()
          && response.getContentWritten() == 0
          && response.setErrorReported()) {
        try {
          PrintWriter out = response.getReporter();
          if (out != null) {
            response.setContentType(Problems.MEDIA_TYPE);
            out.write(
                Problems.json(
                    status,
                    status.is4xxClientError() ? "The request is malformed." : Problems.SEE_LOG));
            response.finishResponse();
          }
        } catch (IOException e) {
          container.getLogger().debug("The client has gone", e);
        }
      }
    }
  }
}
