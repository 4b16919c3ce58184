-- What staff keep to use again. Nothing in a release depends on these tables.

-- A list's filters, order and columns under a name. It is erased with its owner.
CREATE TABLE saved_views (
    game     text    NOT NULL,
    id       text    NOT NULL,
    owner    bigint  NOT NULL REFERENCES people ON DELETE CASCADE,
    name     text    NOT NULL,
    shared   boolean NOT NULL,
    settings text    NOT NULL, -- JSON.
    PRIMARY KEY (game, id)
);

CREATE UNIQUE INDEX one_view_per_name ON saved_views (owner, game, lower(name));

-- Manifests as they were when they were kept. They may be under embargo, so a template is of one environment.
CREATE TABLE templates (
    game        text NOT NULL,
    environment text NOT NULL,
    id          text NOT NULL,
    name        text NOT NULL,
    contents    text NOT NULL, -- JSON: the ref and the name of each manifest, for lists.
    manifests   text NOT NULL, -- JSON.
    PRIMARY KEY (game, environment, id)
);

CREATE UNIQUE INDEX one_template_per_name ON templates (game, environment, lower(name));
