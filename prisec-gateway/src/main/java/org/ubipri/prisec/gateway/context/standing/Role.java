package org.ubipri.prisec.gateway.context.standing;

import org.ubipri.prisec.access.Frequency;
import org.ubipri.prisec.access.UserProfile;
import org.ubipri.prisec.policy.Environment;

/** What an owner is to a kind of place, from which the rule engine works out the level. */
public record Role(
    String owner, Environment environment, UserProfile profile, Frequency frequency) {}
