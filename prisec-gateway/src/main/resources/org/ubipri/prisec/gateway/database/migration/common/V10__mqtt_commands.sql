-- The one session that all replicas have with the broker that commands come from.
CREATE TABLE mqtt_session (
  id INTEGER PRIMARY KEY,
  client_id TEXT NOT NULL,
  -- The replica that is connected, and a number that rises whenever one connects.
  holder TEXT,
  turn BIGINT NOT NULL,
  -- What it was last subscribed to.
  topic_filter TEXT
);

-- Messages that have become commands, until the broker is known to have their acknowledgement.
CREATE TABLE mqtt_receipts (
  packet_id INTEGER PRIMARY KEY,
  command BIGINT NOT NULL
);
