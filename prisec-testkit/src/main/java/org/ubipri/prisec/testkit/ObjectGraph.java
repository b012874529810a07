package org.ubipri.prisec.testkit;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** PRISEC's objects that can be reached from some roots, also by way of other libraries' ones. */
public final class ObjectGraph {
  private static final Pattern KEY_FIELD = Pattern.compile("(?i).*(key|secret|salt)");
  private static final int MIN_KEY_BYTES = 16;

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Object> waiting = new ArrayDeque<>();
  private final List<Object> ours = new ArrayList<>();
  private final IdentityHashMap<byte[], String> keys = new IdentityHashMap<>();

  public ObjectGraph(Object... roots) {
    reach(roots);
    while (!waiting.isEmpty()) {
      Object next = waiting.poll();
      if (isOurs(next.getClass())) {
        ours.add(next);
      }
      if (next.getClass().isArray() || next.getClass().getModule().isNamed()) {
        contentsOf(next).forEach(this::reach);
      } else {
        followFields(next);
      }
    }
  }

  /** Tells the search of every key that the objects hold, and returns the fields that hold them. */
  public Set<String> addKeysTo(SecretSearch search) {
    keys.forEach((key, field) -> search.add(field, key));
    return new TreeSet<>(keys.values());
  }

  public long count(Class<?> type) {
    return all(type).size();
  }

  public <T> List<T> all(Class<T> type) {
    return ours.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** What {@code toString} gives for each object, a line each, after its class. */
  public String printed() {
    StringBuilder lines = new StringBuilder();
    for (Object each : ours) {
      lines.append(each.getClass().getSimpleName()).append(": ").append(each).append('\n');
    }
    return lines.toString();
  }

  private void reach(@Nullable Object object) {
    // A test's own search knows every secret.
    if (object != null
        && !(object instanceof SecretSearch || object instanceof ObjectGraph)
        && seen.add(object)) {
      waiting.add(object);
    }
  }

  /** The JDK's classes are closed to reflection, so only its containers are looked into. */
  private static List<?> contentsOf(Object object) {
    try {
      if (object instanceof Object[] array) {
        return Arrays.asList(array);
      } else if (object instanceof Collection<?> collection) {
        return Arrays.asList(collection.toArray());
      } else if (object instanceof Map<?, ?> map) {
        return List.of(map.keySet().toArray(), map.values().toArray());
      } else if (object instanceof AtomicReferenceArray<?> array) {
        return IntStream.range(0, array.length()).mapToObj(array::get).toList();
      } else if (object instanceof AtomicReference<?> reference) {
        return Collections.singletonList(reference.get());
      }
      return object instanceof Optional<?> optional ? optional.stream().toList() : List.of();
    } catch (ConcurrentModificationException | ArrayIndexOutOfBoundsException changedMeanwhile) {
      return contentsOf(object);
    }
  }

  private void followFields(Object object) {
    for (Class<?> type = object.getClass();
        !type.getModule().isNamed();
        type = type.getSuperclass()) {
      for (Field field : fieldsOf(type)) {
        Object value = valueOf(field, object);
        reach(value);
        if (isOurs(type)
            && value instanceof byte[] key
            && key.length >= MIN_KEY_BYTES
            && !Arrays.equals(key, new byte[key.length])
            && KEY_FIELD.matcher(field.getName()).matches()) {
          keys.put(key, type.getSimpleName() + "." + field.getName());
        }
      }
    }
  }

  private static List<Field> fieldsOf(Class<?> type) {
    try {
      return Arrays.stream(type.getDeclaredFields())
          .filter(it -> !Modifier.isStatic(it.getModifiers()) && !it.getType().isPrimitive())
          .toList();
    } catch (NoClassDefFoundError optionalDependency) {
      return List.of();
    }
  }

  private static @Nullable Object valueOf(Field field, Object owner) {
    try {
      field.setAccessible(true);
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean isOurs(Class<?> type) {
    return type.getName().startsWith("org.ubipri.");
  }
}
