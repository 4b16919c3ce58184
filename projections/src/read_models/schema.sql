-- Creates the read models that are missing. Every row follows from the log, so when this file or what
-- is written to it changes, `VERSION` in mod.rs goes up and the rows are rebuilt.
--
-- Analysts' views and keys depend on these tables, so none is ever dropped and columns are only added.
-- `IF NOT EXISTS` would not do: it needs privileges and takes locks even when it has nothing to make.
--
-- `view` is the row as the API returns it. The other columns are for filters and for analysts.
DO $$ BEGIN

IF to_regnamespace('read') IS NULL THEN
    CREATE SCHEMA read;
END IF;

IF to_regclass('read.changes') IS NULL THEN
    CREATE TABLE read.changes (
        id               bigint      PRIMARY KEY,
        game             text        NOT NULL,
        environment      text        NOT NULL,
        title            text        NOT NULL,
        state            text        NOT NULL,
        opened_at        timestamptz NOT NULL,
        updated_at       timestamptz NOT NULL,
        -- Of the event that last wrote its content.
        content_position bigint      NOT NULL,
        view             jsonb       NOT NULL
    );
    CREATE INDEX ON read.changes (game, environment, id);
END IF;

IF to_regclass('read.releases') IS NULL THEN
    CREATE TABLE read.releases (
        game         text        NOT NULL,
        environment  text        NOT NULL,
        release      bigint      NOT NULL,
        change       bigint      NOT NULL,
        published_at timestamptz NOT NULL,
        published_by text        NOT NULL,
        view         jsonb       NOT NULL,
        PRIMARY KEY (game, environment, release)
    );
END IF;

IF to_regclass('read.manifest_versions') IS NULL THEN
    CREATE TABLE read.manifest_versions (
        game        text   NOT NULL,
        environment text   NOT NULL,
        ref         text   NOT NULL,
        release     bigint NOT NULL,
        -- Null where the release removed it.
        manifest    jsonb,
        PRIMARY KEY (game, environment, ref, release)
    );
END IF;

IF to_regclass('read.audit_index') IS NULL THEN
    CREATE TABLE read.audit_index (
        position    bigint      PRIMARY KEY,
        time        timestamptz NOT NULL,
        type        text        NOT NULL,
        actor       text        NOT NULL,
        game        text,
        environment text,
        change      bigint,
        ref         text,
        summary     text        NOT NULL,
        comment     text,
        -- Of a sign-off.
        capacity    text
    );
    CREATE INDEX ON read.audit_index (game, environment, position);
    CREATE INDEX ON read.audit_index (change, position) WHERE change IS NOT NULL;
    CREATE INDEX ON read.audit_index (ref, position) WHERE ref IS NOT NULL;
END IF;

-- The roots of the tree's larger perfect subtrees, from which proofs are made.
IF to_regclass('read.subtrees') IS NULL THEN
    CREATE TABLE read.subtrees (
        first bigint NOT NULL,
        size  bigint NOT NULL,
        -- In base64.
        root  text   NOT NULL,
        PRIMARY KEY (first, size)
    );
END IF;

END $$;
