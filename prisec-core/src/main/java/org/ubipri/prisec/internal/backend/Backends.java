package org.ubipri.prisec.internal.backend;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToDoubleBiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Profile;

/**
 * The backends of this process, and the choice among them for each cipher and message size.
 *
 * <p>No backend serves a cipher before it has given that cipher's known answer. Native backends are
 * tested as they load; Java backends when a cipher is first needed, which spares start-up the
 * loading of classes that may never run. Instances are safe for concurrent use.
 */
public final class Backends {
  private final List<Backend> candidates;
  private final boolean constantTimeOnly;
  private final @Nullable Profile measured;
  private final SelfTest selfTest;
  private final List<String> problems;
  private final Map<Cipher, BackendsBySize> routes = new ConcurrentHashMap<>();

  private Backends(
      List<Backend> candidates,
      boolean constantTimeOnly,
      @Nullable Profile measured,
      SelfTest selfTest,
      List<String> problems) {
    this.candidates = List.copyOf(candidates);
    this.constantTimeOnly = constantTimeOnly;
    this.measured = measured;
    this.selfTest = selfTest;
    this.problems = problems;
  }

  /**
   * Loads the Java backends and, as the mode says, the native ones.
   *
   * @throws UnavailableException if native backends are required and cannot be had
   */
  public static Backends load(NativeMode mode) {
    return load(mode, true, providers());
  }

  /**
   * Like {@link #load}, as if the processor had no AES instructions, to measure what they are
   * worth. Native code keeps the setting that a process loads it with first. Selection does not
   * follow: it goes by the capabilities and the profile, which still tell of hardware AES.
   */
  public static Backends loadWithoutHardwareAes(NativeMode mode) {
    return load(mode, false, providers());
  }

  private static Iterable<BackendProvider> providers() {
    return ServiceLoader.load(BackendProvider.class, Backends.class.getClassLoader());
  }

  static Backends load(NativeMode mode, boolean hardwareAes, Iterable<BackendProvider> providers) {
    List<String> problems = new CopyOnWriteArrayList<>();
    SelfTest selfTest = new SelfTest(problems::add);
    List<Backend> all = new ArrayList<>();
    if (mode != NativeMode.OFF) {
      all.addAll(loadNative(providers, hardwareAes, problems));
      all.forEach(selfTest::runAll);
    }
    if (mode == NativeMode.REQUIRED && (all.isEmpty() || !problems.isEmpty())) {
      String cause =
          problems.isEmpty() ? "Add prisec-native to the class path." : String.join(" ", problems);
      throw new UnavailableException("Native ciphers are required but unavailable. " + cause);
    }
    if (!problems.isEmpty()) {
      LoggerFactory.getLogger(Backends.class)
          .warn("Java backends stand in for native ones. {}", String.join(" ", problems));
    }
    all.addAll(
        List.of(new JdkBackend(hardwareAes), new BouncyCastleBackend(), new OwnJavaBackend()));
    return new Backends(all, false, null, selfTest, problems);
  }

  /** Uses exactly these backends, for instance to measure one or to force it. */
  public static Backends of(List<Backend> backends) {
    List<String> problems = new CopyOnWriteArrayList<>();
    return new Backends(backends, false, null, new SelfTest(problems::add), problems);
  }

  private static List<Backend> loadNative(
      Iterable<BackendProvider> providers, boolean hardwareAes, List<String> problems) {
    List<Backend> loaded = new ArrayList<>();
    try {
      providers.forEach(provider -> loaded.addAll(provider.load(hardwareAes)));
    } catch (UnavailableException e) {
      problems.add(String.valueOf(e.getMessage()));
    } catch (RuntimeException | LinkageError | ServiceConfigurationError e) {
      problems.add("The native backend did not load: " + e + ".");
    }
    return loaded;
  }

  /** Returns a view without the implementations whose timing can depend on secrets. */
  public Backends constantTimeOnly() {
    return constantTimeOnly ? this : new Backends(candidates, true, measured, selfTest, problems);
  }

  /** Returns a view that routes by a profile of this machine, in place of the built-in costs. */
  public Backends routedBy(Profile profile) {
    return new Backends(candidates, constantTimeOnly, profile, selfTest, problems);
  }

  /**
   * Whether measured costs route a cipher. They do only if each of its backends has a figure, since
   * a built-in cost is from another machine and cannot be compared with them.
   */
  public boolean isRoutedByProfile(Cipher cipher) {
    return measured != null && measured.backends(cipher).containsAll(names(cipher));
  }

  /** The names of a cipher's backends. This loads none, so one may still fail its self-test. */
  public List<String> names(Cipher cipher) {
    return fitBackends(cipher).stream()
        .filter(backend -> !selfTest.hasFailed(backend, cipher))
        .map(Backend::name)
        .toList();
  }

  /** The backends that support a cipher and gave its known answer. */
  public List<Backend> available(Cipher cipher) {
    return fitBackends(cipher).stream().filter(it -> selfTest.passes(it, cipher)).toList();
  }

  /**
   * The backend that {@link #rawKey} uses for a plaintext of this size.
   *
   * @throws UnavailableException if the cipher has none
   */
  public Backend route(Cipher cipher, int messageBytes) {
    BackendsBySize found = usableRoutesOf(cipher);
    return found.backends().get(found.indexFor(messageBytes));
  }

  /**
   * Returns a key that sends each message to the backend that is cheapest at its size.
   *
   * @throws UnavailableException if the cipher has no backend
   */
  public RawKey rawKey(Cipher cipher, byte[] key) {
    BackendsBySize found = usableRoutesOf(cipher);
    return found.backends().size() == 1
        ? route(cipher, 0).rawKey(cipher, key)
        : new RoutedKey(cipher, key, found);
  }

  /** The loaded backends that have a cipher but may not serve it, by name, each with the reason. */
  public Map<String, String> obstacles(Cipher cipher) {
    Map<String, String> obstacles = new LinkedHashMap<>();
    for (Backend backend : candidates) {
      if (!backend.supports(cipher)) {
        backend.obstacle(cipher).ifPresent(reason -> obstacles.put(backend.name(), reason));
      } else if (!isFitFor(backend, cipher)) {
        obstacles.put(backend.name(), "not constant-time");
      } else if (!selfTest.passes(backend, cipher)) {
        obstacles.put(backend.name(), "failed its self-test");
      }
    }
    return Collections.unmodifiableMap(obstacles);
  }

  /** Why backends that are installed are not in use, one sentence or two for each cause. */
  public List<String> problems() {
    return List.copyOf(problems);
  }

  private BackendsBySize usableRoutesOf(Cipher cipher) {
    BackendsBySize found = routesOf(cipher);
    if (found.backends().isEmpty()) {
      String kind = constantTimeOnly ? "constant-time backend" : "backend";
      throw new UnavailableException(
          ("No " + kind + " serves " + cipher + " here. " + String.join(" ", problems)).strip());
    }
    return found;
  }

  private BackendsBySize routesOf(Cipher cipher) {
    BackendsBySize known = routes.get(cipher);
    return known != null ? known : routes.computeIfAbsent(cipher, this::findRoutes);
  }

  private boolean isFitFor(Backend backend, Cipher cipher) {
    return !constantTimeOnly || backend.isConstantTime(cipher);
  }

  /** Only a backend that wins at some size is tested, and so loaded. */
  private BackendsBySize findRoutes(Cipher cipher) {
    List<Backend> left = new ArrayList<>(fitBackends(cipher));
    left.removeIf(backend -> selfTest.hasFailed(backend, cipher));
    while (true) {
      BackendsBySize cheapest = new BackendsBySize(left, costsOf(cipher));
      List<Backend> failed =
          cheapest.backends().stream()
              .filter(backend -> !selfTest.passes(backend, cipher))
              .toList();
      if (failed.isEmpty()) {
        return cheapest;
      }
      left.removeAll(failed);
    }
  }

  private ToDoubleBiFunction<Backend, Integer> costsOf(Cipher cipher) {
    Profile profile = measured;
    if (profile == null || !isRoutedByProfile(cipher)) {
      return (backend, bytes) -> backend.estimatedNanos(cipher, bytes);
    }
    return (backend, bytes) ->
        profile
            .limitedTo((name, any) -> name.equals(backend.name()))
            .flatMap(own -> own.time(cipher, Math.max(bytes, 1)))
            .map(Cost::amount)
            .orElse(Double.POSITIVE_INFINITY);
  }

  private List<Backend> fitBackends(Cipher cipher) {
    return candidates.stream()
        .filter(backend -> backend.supports(cipher) && isFitFor(backend, cipher))
        .toList();
  }
}
