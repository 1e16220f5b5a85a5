-- Slidegate's tables on MySQL and MariaDB, in schema version 1. Times are microseconds since the epoch.

-- Each key's counts, places and balance.
CREATE TABLE IF NOT EXISTS slidegate_keys (
  id VARBINARY(32) NOT NULL,
  state MEDIUMBLOB NOT NULL,
  expires BIGINT NOT NULL,
  PRIMARY KEY (id),
  INDEX by_expiry (expires)
) ENGINE = InnoDB;

-- Overrides, pauses, bans, fleet changes and what else the instances share.
CREATE TABLE IF NOT EXISTS slidegate_rows (
  app BIGINT NOT NULL,
  tab BIGINT NOT NULL,
  id VARBINARY(16) NOT NULL,
  version BIGINT NOT NULL,
  ends BIGINT NOT NULL,
  kind BIGINT NOT NULL,
  content MEDIUMBLOB NOT NULL,
  PRIMARY KEY (app, tab, id),
  INDEX by_version (app, version)
) ENGINE = InnoDB;

-- Usage by key and day. The name is the key in UTF-8.
CREATE TABLE IF NOT EXISTS slidegate_usage (
  policy BIGINT NOT NULL,
  name VARBINARY(700) NOT NULL,
  used_on DATE NOT NULL,
  used BIGINT NOT NULL,
  from_credits BIGINT NOT NULL,
  overage BIGINT NOT NULL,
  PRIMARY KEY (policy, name, used_on),
  INDEX by_day (policy, used_on)
) ENGINE = InnoDB;

-- Every top-up, with the balance that it left.
CREATE TABLE IF NOT EXISTS slidegate_top_ups (
  policy BIGINT NOT NULL,
  id VARBINARY(700) NOT NULL,
  name VARBINARY(700) NOT NULL,
  amount BIGINT NOT NULL,
  balance BIGINT NOT NULL,
  made BIGINT NOT NULL,
  PRIMARY KEY (policy, id),
  INDEX by_name (policy, name, made)
) ENGINE = InnoDB;
