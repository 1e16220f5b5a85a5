-- Slidegate's tables on H2, in schema version 1. Times are microseconds since the epoch.

-- Each key's counts, places and balance.
CREATE TABLE IF NOT EXISTS slidegate_keys (
  id VARBINARY(32) NOT NULL,
  state VARBINARY NOT NULL,
  expires BIGINT NOT NULL,
  PRIMARY KEY (id)
);
CREATE INDEX IF NOT EXISTS slidegate_keys_by_expiry ON slidegate_keys (expires);

-- Overrides, pauses, bans, fleet changes and what else the instances share.
CREATE TABLE IF NOT EXISTS slidegate_rows (
  app BIGINT NOT NULL,
  tab BIGINT NOT NULL,
  id VARBINARY(16) NOT NULL,
  version BIGINT NOT NULL,
  ends BIGINT NOT NULL,
  kind BIGINT NOT NULL,
  content VARBINARY NOT NULL,
  PRIMARY KEY (app, tab, id)
);
CREATE INDEX IF NOT EXISTS slidegate_rows_by_version ON slidegate_rows (app, version);

-- Usage by key and day. The name is the key in UTF-8.
CREATE TABLE IF NOT EXISTS slidegate_usage (
  policy BIGINT NOT NULL,
  name VARBINARY(700) NOT NULL,
  used_on DATE NOT NULL,
  used BIGINT NOT NULL,
  from_credits BIGINT NOT NULL,
  overage BIGINT NOT NULL,
  PRIMARY KEY (policy, name, used_on)
);
CREATE INDEX IF NOT EXISTS slidegate_usage_by_day ON slidegate_usage (policy, used_on);

-- Every top-up, with the balance that it left.
CREATE TABLE IF NOT EXISTS slidegate_top_ups (
  policy BIGINT NOT NULL,
  id VARBINARY(700) NOT NULL,
  name VARBINARY(700) NOT NULL,
  amount BIGINT NOT NULL,
  balance BIGINT NOT NULL,
  made BIGINT NOT NULL,
  PRIMARY KEY (policy, id)
);
CREATE INDEX IF NOT EXISTS slidegate_top_ups_by_name ON slidegate_top_ups (policy, name, made);
