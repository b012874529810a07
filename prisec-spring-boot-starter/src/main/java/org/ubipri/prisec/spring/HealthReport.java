package org.ubipri.prisec.spring;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;

/** PRISEC's health, in terms that both generations of Spring Boot can take. It holds no secret. */
record HealthReport(String status, Map<String, Object> details) {
  /** Down only if no message can be protected. What merely needs a look is among the details. */
  static HealthReport of(Prisec prisec, @Nullable KeySource keys, @Nullable CoapLifecycle coap) {
    Map<String, Object> details = new LinkedHashMap<>();
    details.put("policy", prisec.policy().name());
    details.put("profile", prisec.profileMatch().profile().map(Profile::id).orElse("none"));
    if (coap != null) {
      details.put("coap", coap.isRunning() ? coap.address() : "stopped");
    }

    List<String> problems = new ArrayList<>(prisec.backendProblems());
    if (keys != null) {
      keys.problem().ifPresent(problems::add);
      try {
        keys.keys().ifPresent(keyring -> details.put("sealingKey", keyring.sealingKeyId()));
      } catch (RuntimeException e) {
        // The message is the application's, and may quote anything.
        problems.add("The supplier of keys threw " + e.getClass().getName() + ".");
      }
    }
    boolean up = coap == null || coap.isRunning();
    try {
      Cipher cipher = prisec.select(leastDemanding(prisec.policy())).cipher();
      details.put("backend", prisec.backendFor(cipher, 128));
    } catch (PrisecException e) {
      up = false;
      problems.add(String.valueOf(e.getMessage()));
    }
    if (!problems.isEmpty()) {
      details.put("problems", problems);
    }
    return new HealthReport(up ? "UP" : "DOWN", details);
  }

  private static AccessContext leastDemanding(Policy policy) {
    return Stream.of(AccessLevel.values())
        .filter(level -> level != AccessLevel.BLOCKED)
        .flatMap(level -> Stream.of(Environment.values()).map(it -> AccessContext.of(level, it)))
        .min(Comparator.comparingInt(policy::minKeyBits))
        .orElseThrow();
  }
}
