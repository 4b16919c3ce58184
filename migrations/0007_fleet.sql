-- Which game server holds what. These are measurements, so a crash may lose them.
CREATE UNLOGGED TABLE fleet (
    environment  text        NOT NULL,
    server       text        NOT NULL,
    audience     text        NOT NULL,
    release      bigint      NOT NULL,
    log_position bigint      NOT NULL,
    since        timestamptz NOT NULL,
    seen_at      timestamptz NOT NULL,
    PRIMARY KEY (environment, server)
);
