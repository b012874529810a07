routes:
  - path: /readings
    to: "mqtt://127.0.0.1:${BROKER_PORT}/campus/{device}/readings"
    format: json
    queue: {max-age: 24h}
  - path: /firmware
    to: "http://127.0.0.1:${FILES_PORT}/"
    methods: [GET]
commands:
  from: "mqtt://127.0.0.1:${BROKER_PORT}/campus/{device}/commands"
