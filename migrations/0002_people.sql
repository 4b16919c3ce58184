-- What is personal or secret. The log knows people by id alone, so these rows can be erased.
CREATE TABLE people (
    id            bigint PRIMARY KEY,
    name          text   NOT NULL,
    email         text   NOT NULL,
    password_hash text,
    -- Who they are to the OpenID provider: its issuer, a space, and their subject.
    identity      text   UNIQUE
);

CREATE UNIQUE INDEX one_person_per_email ON people (lower(email));

-- One-time links. The one that creates the first administrator has no person.
CREATE TABLE invitations (
    secret_hash bytea       PRIMARY KEY,
    person      bigint      UNIQUE REFERENCES people ON DELETE CASCADE,
    -- Whether it may replace a password. Only the server's shell makes such a link.
    recovers    boolean     NOT NULL DEFAULT false,
    expires_at  timestamptz NOT NULL DEFAULT now() + interval '7 days'
);

CREATE TABLE sessions (
    secret_hash bytea       PRIMARY KEY,
    person      bigint      NOT NULL REFERENCES people ON DELETE CASCADE,
    expires_at  timestamptz NOT NULL
);

-- Passwords tried since the last right one, for any email, whether or not someone has it.
CREATE TABLE password_attempts (
    email_hash bytea       PRIMARY KEY,
    attempts   integer     NOT NULL,
    not_before timestamptz NOT NULL
);

CREATE TABLE token_uses (
    token        bigint      PRIMARY KEY,
    last_used_at timestamptz NOT NULL
);
