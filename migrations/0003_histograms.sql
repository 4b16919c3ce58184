-- Rating histograms. They are measurements and not decisions, so they are not in the log. The key
-- keeps one a day, however often a backend posts.
CREATE TABLE histograms (
    environment text        NOT NULL,
    season      text        NOT NULL,
    ladder      text        NOT NULL,
    day         date        NOT NULL GENERATED ALWAYS AS ((taken_at AT TIME ZONE 'UTC')::date) STORED,
    taken_at    timestamptz NOT NULL,
    buckets     jsonb       NOT NULL,
    PRIMARY KEY (environment, season, ladder, day)
);
