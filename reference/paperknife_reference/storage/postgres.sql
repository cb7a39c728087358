-- Run once by the database's owner, with psql 15 or later. The broker logs in as `broker`, which
-- owns nothing: it can add events, but can neither change nor remove them.
\getenv password BROKER_PASSWORD
CREATE ROLE broker LOGIN PASSWORD :'password';

CREATE TABLE format (version integer NOT NULL);
INSERT INTO format VALUES (1);

CREATE TABLE operations (
    id text PRIMARY KEY,
    generation integer NOT NULL,
    state text NOT NULL,
    proposer text NOT NULL,
    idempotency_key text,
    document text NOT NULL,
    UNIQUE (proposer, idempotency_key)
);
CREATE INDEX ON operations (state);

CREATE TABLE events (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    package text NOT NULL,
    document text NOT NULL
);
CREATE INDEX ON events (package);

CREATE TABLE outbox (position bigint PRIMARY KEY);

GRANT SELECT ON format TO broker;
GRANT SELECT, INSERT, UPDATE ON operations TO broker;
GRANT SELECT, INSERT ON events TO broker;
GRANT SELECT, INSERT, DELETE ON outbox TO broker;
