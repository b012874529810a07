-- What has ended somebody's access. Each home keeps a copy, which no restore takes back.
CREATE TABLE endings (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  -- Of two entries for one subject, the one with the higher stamp is the later.
  stamp BIGINT NOT NULL,
  -- False once a block has been lifted.
  holds BOOLEAN NOT NULL,
  revision BIGINT NOT NULL,
  PRIMARY KEY (kind, name)
);
CREATE INDEX endings_by_revision ON endings (revision);

-- The key that every secret is sealed under, once that has been checked.
ALTER TABLE state ADD COLUMN sealed_under TEXT;

-- Null for a value in the clear, which the next start seals.
ALTER TABLE inbox ADD COLUMN sealed_under TEXT;

CREATE INDEX refused_devices ON devices (id) WHERE secret_state = 'UNSAFE';
