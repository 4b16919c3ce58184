-- The codes that open gifts. The log knows each only by its id, which is random.
CREATE TABLE codes (
    game    text NOT NULL,
    id      text NOT NULL,
    key     text NOT NULL, -- Its letters and digits, in capitals.
    shown   text NOT NULL, -- As staff wrote it.
    request bytea,         -- Of a generated code, a digest of who asked for it and their Idempotency-Key.
    PRIMARY KEY (game, id),
    UNIQUE (game, key),
    UNIQUE (game, request)
);

-- Recent wrong guesses at codes. Each guess puts `forgiven_at` off, and a row is deleted once that has passed.
CREATE TABLE code_guesses (
    environment text        NOT NULL,
    guesser     bytea       NOT NULL, -- A digest of the player's id. It is empty for the environment as a whole.
    forgiven_at timestamptz NOT NULL,
    PRIMARY KEY (environment, guesser)
);
