-- Uploaded pictures. The log knows them by hash alone, so they can be erased.
CREATE TABLE artwork (
    game  text  NOT NULL,
    hash  bytea NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (game, hash)
);
