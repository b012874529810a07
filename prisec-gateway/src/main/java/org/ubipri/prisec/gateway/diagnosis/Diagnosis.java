package org.ubipri.prisec.gateway.diagnosis;

import java.util.List;
import org.ubipri.prisec.gateway.activity.Activity;
import org.ubipri.prisec.gateway.activity.SecrecyUse;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.devices.DeviceView;

/**
 * Why a device is heard or silent.
 *
 * @param findings each a sentence with the remedy, the most pressing first
 * @param forwardSecrecy whether its last request had it
 * @param routes the paths that it may use
 * @param events its latest in the audit log
 */
public record Diagnosis(
    DeviceView device,
    List<String> findings,
    Activity activity,
    SecrecyUse forwardSecrecy,
    List<String> routes,
    List<AuditEvent> events) {}
