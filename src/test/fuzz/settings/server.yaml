name: one
listeners: [{address: "::1", port: 5684, environment: public}]
admin: {address: 0.0.0.0, port: 1, allow-plain-http: yes, tls: {certificate: rules.json, key: rules.json}}
database:
  url: postgresql://u@localhost:5432/d?sslmode=disable
  password: ${TOKEN}
  grace: 5m
policy: policy.json
profiles: [profile.json]
rules: {file: rules.json, zone: Europe/Lisbon, holidays: [2026-12-25], working-days: []}
limits: {address-rate: unlimited, error-rate: 5, body-bytes: 2048}
audit: {max-events: 9}
