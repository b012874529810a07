-- Messages that a route has accepted and not yet delivered. An id is never used again.
CREATE TABLE queue (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  device TEXT NOT NULL,
  route TEXT NOT NULL,
  received_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  -- When it was set aside, and why; 0 while it waits.
  aside_at BIGINT NOT NULL DEFAULT 0,
  cause TEXT,
  -- What it counts for against the route's bound.
  size BIGINT NOT NULL,
  sealed_under TEXT NOT NULL,
  content BLOB NOT NULL
);
CREATE INDEX queue_by_lane ON queue (device, route, aside_at, id);
CREATE INDEX queue_by_expiry ON queue (route, expires_at) WHERE aside_at = 0;
CREATE INDEX queue_aside ON queue (id) WHERE aside_at > 0;

-- One device's messages on one route, which are delivered one at a time.
CREATE TABLE queue_lanes (
  device TEXT NOT NULL,
  route TEXT NOT NULL,
  bytes BIGINT NOT NULL,
  -- When a gateway may next take its oldest message. Null once it has been found empty.
  due_at BIGINT,
  failures INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (device, route)
) WITHOUT ROWID;
CREATE INDEX queue_lanes_by_due ON queue_lanes (route, due_at) WHERE due_at IS NOT NULL;

-- Sums, so that nothing has to count a backlog.
CREATE TABLE queue_routes (
  route TEXT PRIMARY KEY,
  waiting BIGINT NOT NULL,
  aside BIGINT NOT NULL,
  bytes BIGINT NOT NULL,
  -- Why the last try to deliver failed, if it did.
  problem TEXT
) WITHOUT ROWID;

-- Which requests were stored: a bit for each of 64 numbers in a row.
CREATE TABLE queue_receipts (
  device TEXT NOT NULL,
  series BIGINT NOT NULL,
  word BIGINT NOT NULL,
  bits BIGINT NOT NULL,
  used_at BIGINT NOT NULL,
  PRIMARY KEY (device, series, word)
) WITHOUT ROWID;

-- A cascade would leave the sums wrong.
CREATE TRIGGER queue_forgets_device AFTER DELETE ON devices
BEGIN
  UPDATE queue_routes
  SET waiting = waiting - gone.messages + gone.set_aside, aside = aside - gone.set_aside, bytes = bytes - gone.size
  FROM (
    SELECT route, count(*) AS messages, count(cause) AS set_aside, sum(size) AS size
    FROM queue WHERE device = OLD.id GROUP BY route
  ) AS gone
  WHERE queue_routes.route = gone.route;
  DELETE FROM queue WHERE device = OLD.id;
  DELETE FROM queue_lanes WHERE device = OLD.id;
  DELETE FROM queue_receipts WHERE device = OLD.id;
END;
