-- Stores' reports and receipts. They can hold buyers' data, so the log knows them by hash alone and
-- they can be erased. Each is in parts, so that neither keeping nor sending one holds it in memory.
CREATE TABLE drive_files (
    drive text    NOT NULL,
    hash  bytea   NOT NULL,
    part  integer NOT NULL,
    bytes bytea   NOT NULL,
    PRIMARY KEY (drive, hash, part)
);
