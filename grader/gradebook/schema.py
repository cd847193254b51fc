"""The gradebook's tables. Step N takes a file from version N - 1 to N; released steps never change.

Times are ISO 8601 in UTC with microseconds, so that they sort as text. The exception is an
attempt's time by a platform's clock, which has no zone.
"""

from collections.abc import Callable, Sequence
from sqlite3 import Connection

Step = Sequence[str | Callable[[Connection], None]]
"""Scripts of SQL, and functions that convert data. All run in order, in one transaction."""

_PEOPLE = """
CREATE TABLE secrets (name TEXT PRIMARY KEY, value BLOB NOT NULL);

CREATE TABLE students (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    section TEXT NOT NULL,
    on_roster INTEGER NOT NULL,
    folder TEXT NOT NULL,
    folder_key TEXT NOT NULL UNIQUE
);

CREATE TABLE aliases (
    platform TEXT NOT NULL,
    value TEXT NOT NULL,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students,
    PRIMARY KEY (platform, value, assignment)
);
CREATE INDEX aliases_by_student ON aliases (student);
"""

_WORK = """
CREATE TABLE assignments (
    id TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    previous_version TEXT NOT NULL,
    outline BLOB NOT NULL,
    settings BLOB NOT NULL
);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL REFERENCES students,
    assignment TEXT NOT NULL REFERENCES assignments,
    hash TEXT NOT NULL,
    recorded_at TEXT NOT NULL,
    submitted_at TEXT,
    marked_late INTEGER NOT NULL,
    source TEXT NOT NULL,
    language TEXT NOT NULL,
    original_names BLOB NOT NULL,
    problem BLOB NOT NULL,
    alias BLOB NOT NULL,
    request_key TEXT,
    notes BLOB NOT NULL
);
CREATE INDEX attempts_by_assignment ON attempts (assignment, student);
CREATE INDEX attempts_by_student ON attempts (student);

CREATE TABLE blobs (hash TEXT PRIMARY KEY, content BLOB NOT NULL);

CREATE TABLE files (
    attempt INTEGER NOT NULL REFERENCES attempts,
    name TEXT NOT NULL,
    blob TEXT NOT NULL REFERENCES blobs,
    PRIMARY KEY (attempt, name)
) WITHOUT ROWID;

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    version TEXT NOT NULL,
    graded_at TEXT NOT NULL,
    score REAL NOT NULL,
    has_error INTEGER NOT NULL,
    items BLOB NOT NULL,
    UNIQUE (attempt, version)
);

-- Apart from `results`, so that a pass over the class reads none of these large rows.
CREATE TABLE result_bodies (
    result INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
    compressed BLOB NOT NULL
);
"""

_DECISIONS = """
CREATE TABLE marks (
    assignment TEXT NOT NULL REFERENCES assignments,
    student TEXT NOT NULL REFERENCES students,
    kind TEXT NOT NULL CHECK (kind IN ('review', 'override')),
    item TEXT NOT NULL,
    work TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (assignment, student, kind, item, work)
);

CREATE TABLE allowances (
    assignment TEXT NOT NULL REFERENCES assignments,
    student TEXT NOT NULL REFERENCES students,
    content BLOB NOT NULL,
    PRIMARY KEY (assignment, student)
);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    action TEXT NOT NULL,
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    what TEXT NOT NULL,
    why TEXT NOT NULL
);
CREATE INDEX audit_by_student ON audit (student);
CREATE TRIGGER audit_keeps_its_words BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit record is append-only'); END;
CREATE TRIGGER audit_keeps_its_rows BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit record is append-only'); END;
-- INSERT OR REPLACE would delete a row without firing the trigger above.
CREATE TRIGGER audit_replaces_nothing BEFORE INSERT ON audit
WHEN EXISTS (SELECT 1 FROM audit WHERE id = NEW.id)
BEGIN SELECT RAISE(ABORT, 'the audit record is append-only'); END;
"""

# A table that refers to `students` needs ON DELETE CASCADE: a student who is not on the roster
# is deleted when an alias shows who they are.
_SERVER = """
CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    student TEXT UNIQUE REFERENCES students ON DELETE CASCADE,
    staff TEXT UNIQUE,
    issued_at TEXT NOT NULL,
    CHECK ((student IS NULL) != (staff IS NULL))
);

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    token TEXT NOT NULL REFERENCES tokens ON DELETE CASCADE,
    expires_at TEXT NOT NULL
);
CREATE INDEX sessions_by_token ON sessions (token);

CREATE TABLE stock_comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL REFERENCES assignments,
    item TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (assignment, item, text)
);
"""

# Version 1 kept only an audit entry of who was taken off the roster, or had a token revoked.
_ENROLMENT = """
ALTER TABLE students ADD COLUMN dropped INTEGER NOT NULL DEFAULT 0;
UPDATE students SET dropped = 1 WHERE NOT on_roster AND id IN (
    SELECT student FROM audit WHERE action = 'roster' AND what = 'on_roster: true -> false'
);
DELETE FROM sessions WHERE token IN (
    SELECT hash FROM tokens JOIN students ON students.id = student WHERE dropped
);
DELETE FROM tokens WHERE student IN (SELECT id FROM students WHERE dropped);

CREATE TABLE revocations (student TEXT PRIMARY KEY REFERENCES students ON DELETE CASCADE);
INSERT INTO revocations SELECT id FROM students
WHERE id IN (SELECT student FROM audit WHERE action = 'token')
    AND NOT EXISTS (SELECT 1 FROM tokens WHERE student = students.id);

CREATE TABLE token_requests (hash TEXT PRIMARY KEY);
"""

# `attempts.request_key` is left unused: older releases of SQLite cannot drop a column.
_UPLOADS = """
CREATE TABLE uploads (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    key TEXT,
    contents BLOB NOT NULL
);
CREATE INDEX uploads_by_attempt ON uploads (attempt);
INSERT INTO uploads
SELECT NULL, id, request_key, json_object('upload_hash', hash, 'taken', json(
    (SELECT json_group_array(name) FROM files WHERE attempt = attempts.id)
)) FROM attempts WHERE request_key IS NOT NULL;

CREATE TABLE held_uploads (
    assignment TEXT NOT NULL REFERENCES assignments,
    student TEXT NOT NULL REFERENCES students ON DELETE CASCADE,
    key TEXT NOT NULL,
    arrived TEXT NOT NULL,
    work BLOB NOT NULL,
    PRIMARY KEY (assignment, student)
);
"""


def _mark_lapsed_overrides(connection: Connection) -> None:
    from grader.gradebook.lapsed import mark_lapsed_overrides  # it imports this module

    mark_lapsed_overrides(connection)


# A team has a row in `students`, under its id, from when it has work.
_TEAMS = """
CREATE TABLE teams (
    id TEXT PRIMARY KEY,
    assignment TEXT NOT NULL,
    key TEXT NOT NULL,
    by_staff INTEGER NOT NULL DEFAULT 0
);

ALTER TABLE attempts ADD COLUMN author TEXT REFERENCES students ON DELETE SET NULL;
ALTER TABLE attempts ADD COLUMN was_brought INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN copy_of INTEGER;
CREATE INDEX attempts_by_author ON attempts (author);

CREATE TABLE team_members (
    assignment TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES students ON DELETE CASCADE,
    team TEXT NOT NULL REFERENCES teams,
    PRIMARY KEY (assignment, student)
);
CREATE INDEX members_by_team ON team_members (team);
"""

_HAND_INS = """
CREATE TABLE awaited_work (
    assignment TEXT NOT NULL,
    owner TEXT NOT NULL,
    clock TEXT,
    late INTEGER NOT NULL,
    PRIMARY KEY (assignment, owner)
);

CREATE TABLE left_out (
    assignment TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (assignment, name)
);
"""

# At most one result of an attempt `counts`. One that `is_outdated` stands until it is replaced.
# `next_version` is the course's, while grades still rest on `version`. A row of `regrades` is an
# attempt that staff want graded again, and then the result that waits for them.
_REGRADES = """
ALTER TABLE assignments ADD COLUMN next_version TEXT;
ALTER TABLE assignments ADD COLUMN next_outline BLOB;
ALTER TABLE results ADD COLUMN counts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE results ADD COLUMN is_outdated INTEGER NOT NULL DEFAULT 0;
UPDATE results SET counts = version = (
    SELECT assignments.version FROM attempts JOIN assignments ON assignments.id = assignment
    WHERE attempts.id = attempt
);

CREATE TABLE regrades (
    attempt INTEGER PRIMARY KEY REFERENCES attempts ON DELETE CASCADE,
    at_once INTEGER NOT NULL,
    version TEXT,
    score REAL,
    has_error INTEGER,
    items BLOB,
    compressed BLOB
);
"""

# Version 1 knew staff only by their tokens, and let them all do everything.
_ROLES = """
CREATE TABLE staff (name TEXT PRIMARY KEY, role TEXT NOT NULL, sections BLOB NOT NULL);
INSERT INTO staff SELECT staff, 'instructor', '[]' FROM tokens WHERE staff IS NOT NULL;

CREATE TABLE identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    student TEXT REFERENCES students ON DELETE CASCADE,
    staff TEXT REFERENCES staff ON DELETE CASCADE ON UPDATE CASCADE,
    PRIMARY KEY (issuer, subject),
    CHECK ((student IS NULL) != (staff IS NULL))
);

ALTER TABLE sessions RENAME TO token_sessions;
CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    student TEXT REFERENCES students ON DELETE CASCADE,
    staff TEXT REFERENCES staff ON DELETE CASCADE ON UPDATE CASCADE,
    expires_at TEXT NOT NULL,
    CHECK ((student IS NULL) != (staff IS NULL))
);
CREATE INDEX sessions_by_student ON sessions (student);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);
INSERT INTO sessions SELECT old.hash, student, staff, expires_at
FROM token_sessions AS old JOIN tokens ON tokens.hash = token;
DROP TABLE token_sessions;
"""

_TERM = """
CREATE TABLE term (rules BLOB NOT NULL);
INSERT INTO term VALUES ('{}');
"""

# A kept comment of version 1 had the key of its place in the list, which it keeps.
_MARKING = """
CREATE TABLE deductions (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL REFERENCES assignments,
    item TEXT NOT NULL,
    text TEXT NOT NULL,
    criterion TEXT NOT NULL,
    points REAL NOT NULL,
    key TEXT NOT NULL,
    retired INTEGER NOT NULL
);
INSERT INTO deductions SELECT id, assignment, item, text, '', 0, substr('qwertyuiopQWERTYUIOP', (
    SELECT count(*) FROM stock_comments
    WHERE assignment = kept.assignment AND item = kept.item AND id <= kept.id
), 1), 0 FROM stock_comments AS kept;
DROP TABLE stock_comments;

CREATE TABLE regrade_requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment TEXT NOT NULL REFERENCES assignments,
    student TEXT NOT NULL REFERENCES students ON DELETE CASCADE,
    question BLOB NOT NULL,
    answer BLOB
);
CREATE INDEX requests_by_student ON regrade_requests (student);
"""

# Version 1 took work that was only documents for unreadable. A regrade is to find its write-up.
# Beside readable work it stays so, or it would come to count in that work's place.
_DOCUMENTS_ALONE = """
UPDATE attempts SET problem = CAST('null' AS BLOB) WHERE id IN (
    SELECT own.id FROM attempts AS own JOIN assignments ON assignments.id = own.assignment
    WHERE instr(CAST(own.problem AS TEXT), 'None of its files is of a kind that is graded')
        AND instr(CAST(outline AS TEXT), '"criteria":[{')
        AND NOT EXISTS (
            SELECT 1 FROM attempts WHERE assignment = own.assignment AND student = own.student
            AND CAST(problem AS TEXT) = 'null'
        )
);
"""

# A blob that has pieces has no content of its own. Those of version 1 stay whole.
_PIECES = """
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    is_compressed INTEGER NOT NULL,
    content BLOB NOT NULL
);

CREATE TABLE blob_pieces (
    blob TEXT NOT NULL REFERENCES blobs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    piece INTEGER NOT NULL REFERENCES pieces,
    size INTEGER NOT NULL,
    PRIMARY KEY (blob, position)
) WITHOUT ROWID;
CREATE INDEX blobs_by_piece ON blob_pieces (piece);
CREATE INDEX files_by_blob ON files (blob);

CREATE TABLE held_files (
    assignment TEXT NOT NULL,
    student TEXT NOT NULL,
    name TEXT NOT NULL,
    blob TEXT NOT NULL REFERENCES blobs,
    PRIMARY KEY (assignment, student, name),
    FOREIGN KEY (assignment, student) REFERENCES held_uploads ON DELETE CASCADE ON UPDATE CASCADE
) WITHOUT ROWID;
"""

_NEWS = """
CREATE TABLE sights (
    student TEXT NOT NULL REFERENCES students ON DELETE CASCADE,
    assignment TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (student, assignment)
) WITHOUT ROWID;
"""

# A row of `lti_scores` is in the queue while it has a `look_at`. `lti_columns.rules` are those
# under which the whole column was last queued.
_LTI = """
CREATE TABLE lti_registrations (
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (issuer, client_id)
);

CREATE TABLE lti_tickets (hash TEXT PRIMARY KEY, expires_at TEXT NOT NULL, meaning BLOB NOT NULL);

CREATE TABLE lti_courses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    issuer TEXT NOT NULL,
    context TEXT NOT NULL,
    client_id TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    opened_by TEXT NOT NULL,
    members_url TEXT NOT NULL DEFAULT '',
    columns_url TEXT NOT NULL DEFAULT '',
    is_connected INTEGER NOT NULL DEFAULT 0,
    synced_at TEXT,
    next_sync TEXT,
    trouble BLOB,
    UNIQUE (issuer, context)
);

CREATE TABLE lti_members (
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    subject TEXT NOT NULL,
    role TEXT NOT NULL,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    number TEXT NOT NULL,
    seen_at TEXT NOT NULL,
    PRIMARY KEY (course, subject)
);
CREATE INDEX identities_by_student ON identities (student);

CREATE TABLE lti_columns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    client_id TEXT NOT NULL,
    url TEXT NOT NULL,
    assignment TEXT NOT NULL REFERENCES assignments,
    missing_zero INTEGER NOT NULL DEFAULT 0,
    rules BLOB,
    UNIQUE (course, url)
);

CREATE TABLE lti_scores (
    lms_column INTEGER NOT NULL REFERENCES lti_columns ON DELETE CASCADE,
    student TEXT NOT NULL REFERENCES students ON DELETE CASCADE,
    look_at TEXT,
    revision INTEGER NOT NULL DEFAULT 0,
    progress TEXT NOT NULL DEFAULT 'held',
    sent BLOB,
    stamped_at TEXT,
    tries INTEGER NOT NULL DEFAULT 0,
    trouble BLOB,
    PRIMARY KEY (lms_column, student)
);
CREATE INDEX lti_scores_by_progress ON lti_scores (progress);
CREATE INDEX lti_scores_by_time ON lti_scores (lms_column, look_at, student);
"""

# An account's `earlier link` is who it was in a role that it has left: with neither, nobody.
# A `left score` was sent to an account that has since been unlinked.
_LMS_CHANGES = """
ALTER TABLE lti_courses ADD COLUMN product TEXT NOT NULL DEFAULT '';
ALTER TABLE lti_members ADD COLUMN sections BLOB;
ALTER TABLE lti_members ADD COLUMN group_ids BLOB;
ALTER TABLE lti_columns ADD COLUMN opens TEXT NOT NULL DEFAULT '';
ALTER TABLE lti_columns ADD COLUMN maximum REAL;

CREATE TABLE lti_earlier_links (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    role TEXT NOT NULL,
    student TEXT REFERENCES students ON DELETE CASCADE,
    staff TEXT REFERENCES staff ON DELETE SET NULL ON UPDATE CASCADE,
    PRIMARY KEY (issuer, subject, role)
);

CREATE TABLE lti_left_scores (
    lms_column INTEGER NOT NULL REFERENCES lti_columns ON DELETE CASCADE,
    subject TEXT NOT NULL,
    stamped_at TEXT NOT NULL,
    PRIMARY KEY (lms_column, subject)
);
"""

_VERSION_1: Step = [_PEOPLE, _WORK, _DECISIONS, _SERVER]

_VERSION_2: Step = [
    _mark_lapsed_overrides,
    _ENROLMENT,
    _UPLOADS,
    _PIECES,
    _TEAMS,
    _HAND_INS,
    _REGRADES,
    _DOCUMENTS_ALONE,
    _ROLES,
    _TERM,
    _MARKING,
    _LTI,
    _NEWS,
]

_VERSION_3: Step = [_LMS_CHANGES]

MIGRATIONS = (_VERSION_1, _VERSION_2, _VERSION_3)
