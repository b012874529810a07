-- From here on, sender_id holds whatever a credential is looked up by: a sender id, that with '@'
-- and an ID Context, or 'psk:' and an identity, all in hexadecimal.

-- What the endings call a device, where that is not its sender_id.
ALTER TABLE devices ADD COLUMN serial TEXT;
ALTER TABLE devices ADD COLUMN recipient_id TEXT NOT NULL DEFAULT '';

-- The rest is null unless the keys are the device's own.
ALTER TABLE devices ADD COLUMN secret_bits INTEGER;
-- It is added to next_sequence_number, which so keeps following the clock.
ALTER TABLE devices ADD COLUMN sequence_offset BIGINT;

-- The sender id of a device that has an ID Context, which its requests may leave out.
ALTER TABLE devices ADD COLUMN bare_id TEXT;
CREATE INDEX devices_by_bare_id ON devices (bare_id) WHERE bare_id IS NOT NULL;

-- Fingerprints of the keys that each end sends under. No two devices may share one.
ALTER TABLE devices ADD COLUMN device_key TEXT;
ALTER TABLE devices ADD COLUMN server_key TEXT;
CREATE UNIQUE INDEX devices_by_device_key ON devices (device_key) WHERE device_key IS NOT NULL;
CREATE UNIQUE INDEX devices_by_server_key ON devices (server_key) WHERE server_key IS NOT NULL;
