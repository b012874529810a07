echo: off
routes:
  - path: /a/b
    to: https://localhost/x?y=1
    devices: &these [lamp-1]
    concurrency: 2
    headers:
      Authorization: "Bearer ${TOKEN}"
  - {path: c, to: 'coap://[::1]:1', groups: *these, observers: 0}
ubipri:
  url: http://localhost
  trusted: true
  client: {id: prisec, secret: "${TOKEN}"}
  users: {rui: {name: rui, password: "${TOKEN}"}}
  tokens: {ana: x}
  token: >-
    y
