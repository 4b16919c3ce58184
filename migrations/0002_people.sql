-- What is personal or secret. The log knows people by id alone, so these rows can be erased.
CREATE TABLE people (
    id            bigint PRIMARY KEY,
    name          text   NOT NULL,
    email         text   NOT NULL,
    password_hash text
);

CREATE UNIQUE INDEX one_person_per_email ON people (lower(email));

-- One-time links. The one that creates the first administrator has no person.
CREATE TABLE invitations (
    secret_hash bytea       PRIMARY KEY,
    person      bigint      UNIQUE REFERENCES people ON DELETE CASCADE,
    expires_at  timestamptz NOT NULL DEFAULT now() + interval '7 days'
);

CREATE TABLE sessions (
    secret_hash bytea       PRIMARY KEY,
    person      bigint      NOT NULL REFERENCES people ON DELETE CASCADE,
    expires_at  timestamptz NOT NULL
);
