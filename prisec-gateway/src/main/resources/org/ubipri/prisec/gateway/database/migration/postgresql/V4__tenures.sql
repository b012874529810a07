-- When each replica could run requests under its grants, by the database's clock.
CREATE TABLE tenures (
  id INTEGER PRIMARY KEY,
  began TIMESTAMPTZ NOT NULL,
  -- How far ahead it promises.
  term INTERVAL NOT NULL,
  promised_until TIMESTAMPTZ NOT NULL,
  -- Once this is set, the promise is never renewed.
  ended TIMESTAMPTZ,
  -- Which requests ran, if the replica stopped cleanly.
  handover BYTEA NOT NULL DEFAULT ''
) WITH (fillfactor = 30);
