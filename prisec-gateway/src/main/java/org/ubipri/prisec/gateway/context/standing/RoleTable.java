package org.ubipri.prisec.gateway.context.standing;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.access.Frequency;
import org.ubipri.prisec.access.UserProfile;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.policy.Environment;

/** Each owner's role in each kind of place. */
public record RoleTable(Database database, Changes changes) {

  public List<Role> of(@Nullable String owner) {
    return owner == null ? List.of() : ofEach(List.of(owner)).getOrDefault(owner, List.of());
  }

  /** It leaves out owners that have none. */
  public Map<String, List<Role>> ofEach(Collection<String> owners) {
    return database
        .listAmong(
            "SELECT * FROM roles WHERE owner IN (%s) ORDER BY environment",
            (row, n) ->
                new Role(
                    row.getString("owner"),
                    Environment.parse(row.getString("environment")),
                    UserProfile.parse(row.getString("profile")),
                    Frequency.parse(row.getString("frequency"))),
            owners)
        .stream()
        .collect(Collectors.groupingBy(Role::owner));
  }

  public void save(Role role) {
    remove(role.owner(), role.environment());
    database.update(
        "INSERT INTO roles (owner, environment, profile, frequency) VALUES (?, ?, ?, ?)",
        role.owner(),
        role.environment().toString(),
        role.profile().toString(),
        role.frequency().toString());
  }

  public boolean remove(String owner, Environment environment) {
    changes.note(Changes.Kind.ROLES, List.of(owner));
    return database.update(
            "DELETE FROM roles WHERE owner = ? AND environment = ?", owner, environment.toString())
        > 0;
  }
}
