-- The catalog's database. All of it follows from the log and the packages. Keys are their 32 bytes.

CREATE TABLE progress (
    identity BLOB,
    checkpoint TEXT, -- Of the head that was last read, against which a later one must prove itself.
    stamp TEXT       -- Of the registry's files when nothing was left to read.
);
INSERT INTO progress DEFAULT VALUES;

CREATE TABLE entries (
    position INTEGER PRIMARY KEY,
    subject TEXT NOT NULL,
    signer BLOB NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX entries_by_subject ON entries (subject);
CREATE INDEX entries_by_signer ON entries (signer);

CREATE TABLE releases (
    position INTEGER PRIMARY KEY,
    skill INTEGER NOT NULL,
    version TEXT NOT NULL COLLATE semver,
    present INTEGER NOT NULL,         -- Its package is here, which on a partial mirror it may not be.
    state INTEGER NOT NULL DEFAULT 0, -- sw_release_state
    cause INTEGER                     -- The entry that yanked or revoked it.
);
CREATE INDEX releases_by_skill ON releases (skill, version);
CREATE INDEX absent_releases ON releases (position) WHERE NOT present;

CREATE TABLE skills (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    stale INTEGER NOT NULL DEFAULT 1,  -- The rest is out of date.
    listed INTEGER NOT NULL DEFAULT 0, -- It has a release that can be installed from here.
    latest INTEGER,                    -- The release that stands for it, which the rest describes.
    kind TEXT,
    access INTEGER,
    title TEXT,
    icon TEXT,
    color TEXT,
    description TEXT
);
CREATE INDEX stale_skills ON skills (id) WHERE stale;
CREATE INDEX listed_by_name ON skills (name) WHERE listed;
CREATE INDEX listed_by_age ON skills (latest) WHERE listed;

-- What listed skills can be filtered by: their scope, tags, kind, access, publisher and dependencies.
CREATE TABLE labels (
    facet TEXT,
    value TEXT,
    skill INTEGER,
    PRIMARY KEY (facet, value, skill)
) WITHOUT ROWID;
CREATE INDEX labels_by_skill ON labels (skill);

-- Counted as they change, so that no page counts rows.
CREATE TABLE label_counts (
    facet TEXT,
    value TEXT,
    count INTEGER NOT NULL,
    PRIMARY KEY (facet, value)
) WITHOUT ROWID;

CREATE TRIGGER label_added AFTER INSERT ON labels BEGIN
    INSERT INTO label_counts VALUES (new.facet, new.value, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER label_removed AFTER DELETE ON labels BEGIN
    UPDATE label_counts SET count = count - 1 WHERE facet = old.facet AND value = old.value;
    DELETE FROM label_counts WHERE facet = old.facet AND value = old.value AND count = 0;
END;
