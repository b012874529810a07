# The PRISEC gateway's settings. Every one is optional, and an unknown one is an error.
#
# A running gateway follows this file, and the policy and rule files that it names, within a few
# seconds. A bad file leaves the earlier settings in force. Only 'listeners', 'admin', 'profiles',
# 'limits.body-bytes', 'name' and the database's address need a restart.
#
# Paths are relative to this file. In any value, ${NAME} is an environment variable.

# Where devices reach the gateway. Use 0.0.0.0 or "::" for every interface.
listeners:
  - address: 127.0.0.1
    port: 5683
#  - address: "::"
#    protocol: dtls          # For devices with pre-shared keys. By default it is oscore.
#    port: 5684
#    environment: public     # The stricter of this and the device's own environment holds.

# The admin API. Beyond loopback it needs 'tls', or 'allow-plain-http: true' behind a proxy.
admin:
  address: 127.0.0.1
  port: 8683
#  tls:
#    certificate: admin.crt  # PEM, with its chain
#    key: admin.key

# For several gateways. Without a 'url' the data is in SQLite, and 'prisec gateway move' brings it over.
#name: gateway-1             # In the list of replicas. By default, the host's.
#database:
#  url: postgresql://prisec@db.example.org:5432/prisec
#  password-file: db.password  # Or 'password'.
#  grace: 5m                 # How long devices are served while the database is out of reach.

# default, standards-only, or a policy file. One that is applied later, by the console, the API or
# 'prisec gateway policy', holds until this is edited.
policy: default

# Whether enrolled devices can POST to /echo.
echo: true

# A request to a route's path, or below it, goes to the same place below 'to'.
routes:
#  - path: /readings
#    to: http://127.0.0.1:8080/api/readings   # http, https, coap, mqtt or mqtts
#    methods: [POST]         # By default, all.
#    groups: [thermometers]  # With 'devices' or 'groups', only those devices. By default, all.
#    devices: [lamp-1]
#    queue:                  # Answers a POST or PUT once it is on disk, and delivers it in order.
#      max-age: 24h          # After this, a message is set aside.
#      max-size: 1GiB        # When it is full, devices get 5.03.
#    timeout: 10s
#    concurrency: 32         # Requests under way at once. Eight times as many can wait.
#    observers: 256          # Observations relayed at once, for coap.
#    certificates: ca.pem    # Trusted in place of the system's, for https and mqtts.
#    headers:
#      Authorization: Bearer ${READINGS_TOKEN}
#  - path: /telemetry
#    to: "mqtts://broker.example.org/campus/{device}/readings"   # {device} and {owner} work in any URL.
#    format: json            # Converts CBOR and SenML, for any upstream.
#    mqtt-version: 5         # Or 3.1.1.
#    username: prisec
#    password: ${MQTT_PASSWORD}  # Or 'password-file'.
#    allow-plain-mqtt: false # Whether it may go to an mqtt URL beyond loopback.

# Makes a command of each message on a topic, and publishes its result one level below, on 'results'.
#commands:
#  from: "mqtt://127.0.0.1:1883/campus/{device}/commands"
#  ttl: 5m                   # For a message without an expiry. The broker's settings are as for a route.

# Forwards a device's PUT /user/location to a UbiPri server, and learns from the reply.
#ubipri:
#  url: https://ubipri.example.org
#  trusted: false            # A device names its own room, so by default this can only be stricter.
#  client: {id: prisec, secret: "${UBIPRI_SECRET}"}
#  users:                    # By owner. The gateway gets their tokens, and renews them.
#    ana: {name: ana, password: "${ANA_PASSWORD}"}
#  tokens:                   # By owner, for a server whose tokens last. These are never renewed.
#    alice: ${ALICE_TOKEN}
#  token: ${UBIPRI_TOKEN}    # The same, for every other device.
#  allow-plain-http: false   # Whether passwords may go to an http URL beyond loopback.
#  timeout: 10s              # And 'concurrency' and 'certificates', as for a route.

# For devices whose level is 'rules'.
#rules:
#  file: rules.json          # By default, UbiPri's rules.
#  zone: Europe/Lisbon       # By default, the system's.
#  holidays: [2026-12-25]
#  working-days: []

# Profile files that devices may name, beside the shipped and the installed ones.
#profiles: [sensor-board.json]

# Rates are datagrams a second, and ten seconds' worth may come at once. 'unlimited' ends a limit.
#limits:
#  device-rate: 100          # Verified requests from one device.
#  address-rate: 5000        # Verified requests from one IPv4 address or IPv6 /64.
#  error-rate: 100           # Errors sent to one address for datagrams that did not verify.
#  body-bytes: 65536         # A request, or a response but to a GET, which may have 16 MiB.

#audit:
#  retention: 90d
#  max-events: 1000000       # Decisions and refusals. Only age removes an admin change.
