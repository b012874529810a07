package org.ubipri.prisec.cli.support;

import java.util.Iterator;
import java.util.stream.Stream;
import org.ubipri.prisec.access.Frequency;
import org.ubipri.prisec.access.UserProfile;
import org.ubipri.prisec.avr.Optimization;
import org.ubipri.prisec.avr.Workshop;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.devices.export.ExportFormat;
import org.ubipri.prisec.gateway.operators.Token;
import org.ubipri.prisec.internal.shipped.ShippedProfiles;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;

/**
 * What the shell offers for an argument that is no enum; picocli finds an enum's values itself.
 * Every start of the command creates each of these, so values are looked up only when asked for.
 */
public abstract class Choices implements Iterable<String> {
  protected abstract Stream<?> values();

  @Override
  public final Iterator<String> iterator() {
    return values().map(String::valueOf).iterator();
  }

  public final String[] toArray() {
    return values().map(String::valueOf).toArray(String[]::new);
  }

  public static final class Backends extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of("auto", "java", "native");
    }
  }

  public static final class Policies extends Choices {
    @Override
    protected Stream<?> values() {
      return Policy.names().stream();
    }
  }

  public static final class Profiles extends Choices {
    @Override
    protected Stream<?> values() {
      return ShippedProfiles.ids().stream();
    }
  }

  public static final class Ciphers extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(Cipher.values());
    }
  }

  public static final class CiphersAndFamilies extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.concat(Stream.of(Cipher.Family.values()), Stream.of(Cipher.values()));
    }
  }

  public static final class LevelsOrRules extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.concat(Stream.of(AccessLevel.values()), Stream.of("rules"));
    }
  }

  public static final class Environments extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(Environment.values());
    }
  }

  public static final class KnownEnvironments extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(Environment.values()).filter(it -> it != Environment.UNKNOWN);
    }
  }

  public static final class UserProfiles extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(UserProfile.values());
    }
  }

  public static final class Frequencies extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(Frequency.values());
    }
  }

  public static final class CredentialFormats extends Choices {
    @Override
    protected Stream<?> values() {
      return ExportFormat.names().stream();
    }
  }

  public static final class TokenRoles extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(Token.Scope.values());
    }
  }

  public static final class EventKinds extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(AuditEvent.Kind.values());
    }
  }

  public static final class Methods extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of("get", "post", "put", "delete", "observe");
    }
  }

  public static final class Protocols extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of("paper");
    }
  }

  public static final class Targets extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(Workshop.MCU);
    }
  }

  public static final class Optimizations extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(Optimization.values());
    }
  }
}
