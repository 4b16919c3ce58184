-- What is secret of a webhook, and how far it has been told of windows.
CREATE TABLE webhooks (
    id         bigint      PRIMARY KEY,
    url        text        NOT NULL,
    secret     text        NOT NULL,
    told_until timestamptz NOT NULL DEFAULT now(),
    -- The windows whose end it is still owed. Null until the first look.
    running    jsonb
);

-- The outbox, and the log of deliveries. A row commits with what it tells of.
CREATE TABLE webhook_deliveries (
    number          bigint      PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    id              uuid        NOT NULL DEFAULT gen_random_uuid(),
    webhook         bigint      NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    message         jsonb       NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT now(),
    attempts        jsonb       NOT NULL DEFAULT '[]',
    delivered       boolean     NOT NULL DEFAULT false,
    next_attempt_at timestamptz DEFAULT now()
);

CREATE INDEX ON webhook_deliveries (webhook, number);
CREATE INDEX ON webhook_deliveries (webhook, next_attempt_at) WHERE next_attempt_at IS NOT NULL;
