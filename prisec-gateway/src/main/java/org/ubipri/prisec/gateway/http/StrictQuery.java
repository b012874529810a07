package org.ubipri.prisec.gateway.http;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.ubipri.prisec.internal.names.Names;

/** Refuses unknown query parameters, so that a misspelt dry run cannot become a real one. */
final class StrictQuery implements HandlerInterceptor, WebMvcConfigurer {
  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    registry.addInterceptor(this).addPathPatterns(AdminApi.BASE + "/**");
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (handler instanceof HandlerMethod route) {
      List<String> known =
          Stream.of(route.getMethod().getParameters())
              .filter(it -> it.isAnnotationPresent(RequestParam.class))
              .map(it -> it.getName())
              .toList();
      for (String name : request.getParameterMap().keySet()) {
        if (!known.contains(name)) {
          throw Names.unknown("parameter", name, known);
        }
      }
    }
    return true;
  }
}
