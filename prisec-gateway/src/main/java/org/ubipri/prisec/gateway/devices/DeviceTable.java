package org.ubipri.prisec.gateway.devices;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.common.NotFoundException;
import org.ubipri.prisec.gateway.context.standing.Assignment;
import org.ubipri.prisec.gateway.context.standing.Report;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Columns;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.endings.Ending;
import org.ubipri.prisec.gateway.endings.Endings;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** The enrolled devices. Call the methods that change them inside {@link Database#write}. */
public record DeviceTable(Database database, Changes changes, Endings endings) {
  private static final int PAGE = 1000;

  public static final List<String> COLUMNS =
      Stream.concat(
              Stream.of(
                  "id",
                  "serial",
                  "owner",
                  "group_names",
                  "profile",
                  "ciphers",
                  "accept_key_bits",
                  "unchallenged_above",
                  "level",
                  "level_is_owners",
                  "environment",
                  "expires_at",
                  "pushed_level",
                  "pushed_environment",
                  "pushed_expires_at",
                  "learnt_level",
                  "learnt_environment",
                  "learnt_trusted",
                  "covered_level",
                  "covers_owners_block",
                  "pushed_doubt",
                  "learnt_doubt",
                  "expiry_due"),
              CredentialColumns.NAMES.stream())
          .toList();
  private static final String ADD =
      "INSERT INTO devices (%s) VALUES (%s) ON CONFLICT DO NOTHING"
          .formatted(String.join(", ", COLUMNS), Database.marks(COLUMNS.size()));

  private static final String SAVE =
      "INSERT INTO devices (%s) VALUES (%s) ON CONFLICT (id) DO UPDATE SET %s"
          .formatted(
              String.join(", ", COLUMNS),
              Database.marks(COLUMNS.size()),
              COLUMNS.stream()
                  .skip(1)
                  .map(it -> it + " = excluded." + it)
                  .collect(Collectors.joining(", ")));

  /** By its id as it is typed. */
  public Device get(String id) {
    return find(Labels.normalise(id))
        .orElseThrow(() -> new NotFoundException("No device has the id " + Text.quote(id) + "."));
  }

  public Optional<Device> find(String id) {
    return database.first("SELECT * FROM devices WHERE id = ?", DeviceTable::read, id);
  }

  /** Devices in order of their ids, from the one after {@code after}; any owner's if null. */
  public List<Device> page(@Nullable String owner, String after, int limit) {
    String rest = " id > ? ORDER BY id LIMIT ?";
    return owner == null
        ? database.list("SELECT * FROM devices WHERE" + rest, DeviceTable::read, after, limit)
        : database.list(
            "SELECT * FROM devices WHERE owner = ? AND" + rest,
            DeviceTable::read,
            owner,
            after,
            limit);
  }

  /** In order of their ids, and a page at a time. */
  public void forEach(Consumer<Device> action) {
    pages(null).forEach(page -> page.forEach(action));
  }

  /**
   * Every device in order of their ids, or an owner's, some at a time. No connection is held in
   * between, so outside a transaction each page is as it was when it was read.
   */
  public Iterable<List<Device>> pages(@Nullable String owner) {
    return paged(after -> page(owner, after, PAGE), Device::id);
  }

  /** What a device is searched by. {@code groups} are separated by commas. */
  public record Names(String id, @Nullable String owner, String groups) {}

  /** Like {@link #pages}, and several times as fast. */
  public Iterable<List<Names>> names() {
    return paged(
        after ->
            database.list(
                "SELECT id, owner, group_names FROM devices WHERE id > ? ORDER BY id LIMIT ?",
                (row, n) -> new Names(row.getString(1), row.getString(2), row.getString(3)),
                after,
                PAGE),
        Names::id);
  }

  /** Like {@link #pages}, for those that wait for an export. Own keys never do. */
  public Iterable<List<Device>> unexported() {
    return paged(
        after ->
            database.list(
                "SELECT * FROM devices WHERE id > ? AND secret_state <> ? AND secret_bits IS NULL ORDER BY id LIMIT ?",
                DeviceTable::read,
                after,
                Credential.State.EXPORTED.name(),
                PAGE),
        Device::id);
  }

  /** Like {@link #pages}, for those that are not challenged. */
  Iterable<List<Device>> unchallenged() {
    return paged(
        after ->
            database.list(
                "SELECT * FROM devices WHERE id > ? AND unchallenged_above IS NOT NULL ORDER BY id LIMIT ?",
                DeviceTable::read,
                after,
                PAGE),
        Device::id);
  }

  private static <T> Iterable<List<T>> paged(
      Function<String, List<T>> after, Function<T, String> id) {
    return () ->
        Stream.iterate(
                after.apply(""),
                page -> !page.isEmpty(),
                page -> page.size() < PAGE ? List.of() : after.apply(id.apply(page.get(PAGE - 1))))
            .iterator();
  }

  /** In no order. An unknown id is skipped. */
  public List<Device> withIds(Collection<String> ids) {
    return database.listAmong("SELECT * FROM devices WHERE id IN (%s)", DeviceTable::read, ids);
  }

  /** Up to two of the devices that have this sender id and an ID Context. */
  public List<Device> withBareId(String senderId) {
    return database.list(
        "SELECT * FROM devices WHERE bare_id = ? LIMIT 2", DeviceTable::read, senderId);
  }

  /** Like {@link #withIds}. */
  public List<Device> withHandles(Collection<String> handles) {
    return database.listAmong(
        "SELECT * FROM devices WHERE sender_id IN (%s)", DeviceTable::read, handles);
  }

  /** Call it inside a transaction, without which PostgreSQL would send all at once. */
  public void forEachHandle(Consumer<String> action) {
    database.forEach("SELECT sender_id FROM devices", row -> action.accept(row.getString(1)));
  }

  public long count() {
    return database.number("SELECT count(*) FROM devices");
  }

  public Waivers.Counts countWaivers() {
    return database
        .first(
            "SELECT count(accept_key_bits), count(unchallenged_above) FROM devices WHERE accept_key_bits IS NOT NULL OR unchallenged_above IS NOT NULL",
            (row, n) -> new Waivers.Counts(row.getLong(1), row.getLong(2)))
        .orElseThrow();
  }

  public boolean hasAny() {
    return database.exists("SELECT 1 FROM devices");
  }

  boolean hasSenderId(String senderId) {
    return database.exists(
        "SELECT 1 FROM devices WHERE sender_id = ? OR bare_id = ?", senderId, senderId);
  }

  /** Adds devices that nobody has a secret of, and returns those whose id or sender id is taken. */
  public List<Device> addUnexported(List<Device> devices) {
    changes.note(Changes.Kind.IMPORT, List.of(""));
    Set<String> bareIds = bareIdsAmong(devices);
    List<Device> free =
        devices.stream().filter(it -> !bareIds.contains(it.credential().handle())).toList();
    if (database.updateEach(ADD, free, DeviceTable::valuesOf) == devices.size()) {
      return List.of();
    }
    Set<String> stored =
        withIds(devices.stream().map(Device::id).toList()).stream()
            .map(it -> it.credential().sealed())
            .collect(Collectors.toSet());
    return devices.stream().filter(it -> !stored.contains(it.credential().sealed())).toList();
  }

  private Set<String> bareIdsAmong(List<Device> devices) {
    return database.exists("SELECT 1 FROM devices WHERE bare_id IS NOT NULL")
        ? Set.copyOf(
            database.listAmong(
                "SELECT DISTINCT bare_id FROM devices WHERE bare_id IN (%s)",
                (row, n) -> row.getString(1),
                devices.stream().map(it -> it.credential().handle()).toList()))
        : Set.of();
  }

  /** Adds devices, or replaces those with the same ids. */
  public void save(Collection<Device> devices) {
    recordEndings(devices);
    database.updateEach(SAVE, devices, DeviceTable::valuesOf);
    changes.note(Changes.Kind.DEVICE, devices.stream().map(Device::id).toList());
  }

  /** Here, so that no way of changing a device can leave them out. */
  private void recordEndings(Collection<Device> devices) {
    Map<String, Device> after = new HashMap<>();
    devices.forEach(it -> after.put(it.id(), it));
    long now = System.currentTimeMillis();
    List<Ending> ended = new ArrayList<>();
    withIds(after.keySet())
        .forEach(
            before -> ended.addAll(DeviceEndings.between(before, after.get(before.id()), now)));
    endings.record(ended);
  }

  /** Saves a device whose secret has never been used, and so counts from zero. */
  public void saveWithNewSecret(Device device) {
    save(List.of(device));
    database.update("UPDATE devices SET next_sequence_number = 0 WHERE id = ?", device.id());
    database.update(
        "UPDATE devices SET unchallenged_above = ? WHERE id = ? AND unchallenged_above IS NOT NULL",
        Waivers.UNUSED,
        device.id());
  }

  /** Also those that only a later backup has, if this database was restored from an earlier one. */
  void endEarlierSecrets(Device device) {
    long before = device.credential().since().toEpochMilli() - 1;
    endings.record(
        List.of(new Ending(Ending.Kind.SECRET, DeviceEndings.nameOf(device), before, true)));
  }

  /** Whether a place has expired by this time, and is not yet marked. */
  public boolean hasExpiryDue(Instant time) {
    return database.exists("SELECT 1 FROM devices WHERE expiry_due <= ?", time.toEpochMilli());
  }

  /** Marks some of those places, so that the write lock is never held for long. */
  public void markExpired(Instant time) {
    List<String> ids =
        database.list(
            """
            UPDATE devices SET expiry_due = NULL
            WHERE id IN (SELECT id FROM devices WHERE expiry_due <= ? LIMIT ?) RETURNING id
            """,
            (row, n) -> row.getString(1),
            time.toEpochMilli(),
            PAGE);
    changes.note(Changes.Kind.DEVICE, ids);
  }

  public void raiseCounters(long to) {
    database.update(
        "UPDATE devices SET next_sequence_number = ? WHERE next_sequence_number < ?", to, to);
  }

  /** For when nobody knows which numbers they have used. Returns how many devices had one. */
  public int refuseEverySecret() {
    return refuseSecretsAbove(-1);
  }

  public int refuseSecretsAbove(long counter) {
    int refused = changeState(Credential.State.EXPORTED, Credential.State.UNSAFE, "> ?", counter);
    new RefusedKeys(this).skipUnknownNumbers();
    return refused;
  }

  public void acceptSecretsUpTo(long counter) {
    changeState(Credential.State.UNSAFE, Credential.State.EXPORTED, "<= ?", counter);
  }

  private int changeState(
      Credential.State from, Credential.State to, String comparison, long counter) {
    // A pre-shared key, which has no cipher, has no counter either.
    String which =
        " WHERE secret_state = ? AND cipher <> '' AND next_sequence_number " + comparison;
    changes.noteDevices(which, from.name(), counter);
    return database.update(
        "UPDATE devices SET secret_state = ?" + which, to.name(), from.name(), counter);
  }

  public long countRefused() {
    return database.number("SELECT count(*) FROM devices WHERE secret_state = 'UNSAFE'");
  }

  public boolean areAllRefused() {
    String any = "SELECT 1 FROM devices WHERE secret_state = ";
    return database.exists(any + "'UNSAFE'") && !database.exists(any + "'EXPORTED'");
  }

  public void remove(String id) {
    find(id)
        .ifPresent(
            it -> endings.record(DeviceEndings.between(it, null, System.currentTimeMillis())));
    database.update("DELETE FROM activity WHERE device = ?", id);
    database.update("DELETE FROM devices WHERE id = ?", id);
    changes.note(Changes.Kind.DEVICE, List.of(id));
  }

  public static List<?> valuesOf(Device device) {
    Description description = device.description();
    Assignment assigned = device.whereabouts().assigned();
    Report pushed = device.whereabouts().pushed();
    Report learnt = device.whereabouts().learnt();
    Credential credential = device.credential();
    List<@Nullable Object> values = new ArrayList<>(COLUMNS.size());
    Collections.addAll(
        values,
        device.id(),
        device.serial().equals(credential.handle()) ? null : device.serial(),
        description.owner(),
        String.join(",", description.groups()),
        description.profile(),
        String.join(",", description.ciphers()),
        device.waivers().keyBits() == 0 ? null : device.waivers().keyBits(),
        device.waivers().unchallengedAbove(),
        Columns.text(assigned.level()),
        assigned.levelIsOwners(),
        assigned.environment().toString(),
        Columns.millis(assigned.expiresAt()),
        pushed == null ? null : Columns.text(pushed.level()),
        pushed == null ? null : pushed.environment().toString(),
        pushed == null ? null : Columns.millis(pushed.expiresAt()),
        learnt == null ? null : Columns.text(learnt.level()),
        learnt == null ? null : learnt.environment().toString(),
        learnt != null && learnt.trusted(),
        assigned.levelUnderBlock(),
        assigned.covered() != null && assigned.covered().ownersBlock(),
        pushed == null ? null : pushed.doubt(),
        learnt == null ? null : learnt.doubt(),
        device.whereabouts().expired() ? null : Columns.millis(device.whereabouts().expiresAt()));
    values.addAll(CredentialColumns.valuesOf(credential));
    return values;
  }

  public static Device read(ResultSet row, int number) throws SQLException {
    Credential credential = CredentialColumns.read(row);
    return new Device(
        row.getString("id"),
        Objects.requireNonNullElse(row.getString("serial"), credential.handle()),
        new Description(
            row.getString("owner"),
            Labels.split(row.getString("group_names")),
            row.getString("profile"),
            Labels.split(row.getString("ciphers")),
            waiversIn(row)),
        whereaboutsIn(row),
        credential);
  }

  private static Waivers waiversIn(ResultSet row) throws SQLException {
    int keyBits = row.getInt("accept_key_bits");
    long number = row.getLong("unchallenged_above");
    Waivers waivers = new Waivers(keyBits, row.wasNull() ? null : number);
    return waivers.equals(Waivers.NONE) ? Waivers.NONE : waivers;
  }

  private static Whereabouts whereaboutsIn(ResultSet row) throws SQLException {
    String covered = row.getString("covered_level");
    Assignment assigned =
        new Assignment(
            Columns.level(row, "level"),
            row.getBoolean("level_is_owners"),
            Environment.parse(row.getString("environment")),
            Columns.instant(row, "expires_at"),
            new Assignment.Covered(
                covered == null ? AccessLevel.BLOCKED : Assignment.parseLevel(covered),
                row.getBoolean("covers_owners_block")));
    Whereabouts said =
        new Whereabouts(
            assigned,
            report(row, "pushed", Columns.instant(row, "pushed_expires_at"), true),
            report(row, "learnt", null, row.getBoolean("learnt_trusted")),
            false);
    boolean hasPassed = said.expiresAt() != null && Columns.instant(row, "expiry_due") == null;
    return hasPassed ? said.asExpired() : said;
  }

  private static @Nullable Report report(
      ResultSet row, String kind, @Nullable Instant expiresAt, boolean trusted)
      throws SQLException {
    String place = row.getString(kind + "_environment");
    return place == null
        ? null
        : new Report(
            Columns.level(row, kind + "_level"),
            Environment.parse(place),
            expiresAt,
            trusted,
            row.getString(kind + "_doubt"));
  }
}
