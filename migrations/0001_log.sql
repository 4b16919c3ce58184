-- The log. `entry` and `data` are text, not jsonb, because they are the bytes that were hashed.
CREATE TABLE events (
    position bigint PRIMARY KEY CHECK (position >= 0),
    entry    text   NOT NULL,
    hash     bytea  NOT NULL CHECK (length(hash) = 32),
    salt     bytea  NOT NULL CHECK (length(salt) = 32),
    data     text   NOT NULL
);

-- One row. Writers lock it and take their positions from it. A sequence would not do: its numbers
-- commit out of order, and a reader that has passed a number would never see it arrive.
CREATE TABLE log_head (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    size     bigint  NOT NULL,
    root     bytea   NOT NULL CHECK (length(root) = 32)
);

INSERT INTO log_head (size, root) VALUES (0, sha256(''));

CREATE FUNCTION refuse_rewriting() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the log is append-only: % on % is refused', TG_OP, TG_TABLE_NAME;
END
$$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewriting();

CREATE TRIGGER always_there BEFORE DELETE OR TRUNCATE ON log_head
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewriting();

-- The first answer to each Idempotency-Key, less its secrets. It commits with its events.
CREATE TABLE idempotency (
    actor       text        NOT NULL,
    key         text        NOT NULL,
    request     bytea       NOT NULL,
    answer      text        NOT NULL,
    answered_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (actor, key)
);

CREATE INDEX ON idempotency (answered_at);
