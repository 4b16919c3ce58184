-- What nodes may do. Run it as the database's owner, after `almanac migrate`. It can be run again.

-- A full node reads and writes rows, and can neither alter a table nor rewrite the log.
GRANT USAGE ON SCHEMA public, read TO almanac_node;
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO almanac_node;
-- By name, since analysts may keep tables of their own in this schema.
GRANT SELECT, INSERT, UPDATE, DELETE
    ON read.changes, read.releases, read.manifest_versions, read.audit_index, read.subtrees
    TO almanac_node;
REVOKE UPDATE, DELETE ON events FROM almanac_node;
REVOKE INSERT, UPDATE, DELETE ON _sqlx_migrations FROM almanac_node;

-- The same for what a later migration or a rebuild creates.
ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO almanac_node;
ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO almanac_node;

-- A delivery node reads the log and the pictures, and nothing personal.
GRANT USAGE ON SCHEMA public TO almanac_delivery;
GRANT SELECT ON events, log_head, artwork TO almanac_delivery;
