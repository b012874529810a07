package org.ubipri.prisec.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.BadRowsException;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.text.Redaction;
import org.ubipri.prisec.internal.text.Text;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.json.JsonMapper;

/** Turns every failure into an RFC 9457 problem that names its cause. */
@RestControllerAdvice
public final class Problems extends ResponseEntityExceptionHandler {
  static final String MEDIA_TYPE = "application/problem+json";
  public static final String SEE_LOG = "The gateway's log has the cause.";

  private static final Logger LOG = LoggerFactory.getLogger(Problems.class);

  /** For a refusal that comes before Spring's own handling. */
  static String json(HttpStatus status, String detail) {
    return JsonMapper.shared()
        .writeValueAsString(
            Map.of("title", status.getReasonPhrase(), "status", status.value(), "detail", detail));
  }

  /** For a refusal by a filter. */
  public static void send(HttpServletResponse response, HttpStatus status, String detail)
      throws IOException {
    if (status == HttpStatus.UNAUTHORIZED) {
      response.setHeader("WWW-Authenticate", "Bearer");
    }
    response.setStatus(status.value());
    response.setContentType(MEDIA_TYPE);
    response.getOutputStream().write(json(status, detail).getBytes(UTF_8));
  }

  @ExceptionHandler
  ProblemDetail known(PrisecException e) {
    HttpStatus status = HttpStatus.BAD_REQUEST;
    if (e instanceof NotFoundException) {
      status = HttpStatus.NOT_FOUND;
    } else if (e instanceof ConflictException) {
      status = HttpStatus.CONFLICT;
    } else if (e instanceof UnavailableException) {
      status = HttpStatus.SERVICE_UNAVAILABLE;
    }
    ProblemDetail problem = ProblemDetail.forStatusAndDetail(status, e.getMessage());
    if (e instanceof BadRowsException rows) {
      problem.setProperty("rows", rows.problems());
    }
    return problem;
  }

  @ExceptionHandler
  ProblemDetail unexpected(RuntimeException e) {
    LOG.error("A request to the admin API failed", e);
    return ProblemDetail.forStatusAndDetail(HttpStatus.INTERNAL_SERVER_ERROR, SEE_LOG);
  }

  @Override
  protected @Nullable ResponseEntity<Object> handleHttpMessageNotReadable(
      HttpMessageNotReadableException e,
      HttpHeaders headers,
      HttpStatusCode status,
      WebRequest request) {
    return createResponseEntity(
        ProblemDetail.forStatusAndDetail(status, causeOf(e.getCause())), headers, status, request);
  }

  private static String causeOf(@Nullable Throwable cause) {
    if (cause instanceof UnrecognizedPropertyException unknown) {
      return String.valueOf(
          Names.unknown("field", unknown.getPropertyName(), unknown.getKnownPropertyIds())
              .getMessage());
    } else if (cause instanceof MismatchedInputException wrong && !wrong.getPath().isEmpty()) {
      return "The field "
          + Text.quote(String.valueOf(wrong.getPath().get(0).getPropertyName()))
          + " has the wrong type.";
    } else if (cause instanceof JacksonException broken
        && !(cause instanceof MismatchedInputException)) {
      return "The body is not JSON: "
          + Redaction.hideKeys(Json.causeOf(String.valueOf(broken.getOriginalMessage())))
          + ".";
    }
    return "The body must be a JSON object.";
  }
}
