ALTER TABLE log_head
    -- That of the last `log.restored`. A node that has stopped at a restore watches it.
    ADD epoch             bigint  NOT NULL DEFAULT 0,
    ADD awaits_acceptance boolean NOT NULL DEFAULT false;
