-- When the gateway last had all of the session's messages. None that waits in the broker is older.
ALTER TABLE mqtt_session ADD COLUMN caught_up_at BIGINT NOT NULL DEFAULT 0;
