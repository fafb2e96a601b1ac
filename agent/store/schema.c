#include "agent/store/schema.h"

#include "agent/store/sql.h"
#include "scanner/base/error.h"

/* "SKTR" */
#define APPLICATION_ID 0x534b5452

/*
 * Step N takes a store from format N-1 to format N. Once released, a step never
 * changes: add another. A step that drops a table or changes its columns must
 * correct that table's row in `seal`.
 *
 * Some stored names differ from the code's: `mention` is the source index,
 * `seal` the checksums, `print` a fingerprint, `claim` a call write, `touch` a
 * changed path, `voucher` a ledger row, `lapse` unread history, `recall` the
 * sessions to reread, and `unscreened` the skills that await a recheck.
 */
static const char *const steps[] = {
	/* The record. Queries answer from these two tables. */
	"CREATE TABLE entry (seq INTEGER PRIMARY KEY, time INTEGER NOT NULL,"
	" type TEXT NOT NULL, skill INTEGER NOT NULL, version INTEGER NOT NULL,"
	" name TEXT NOT NULL, path TEXT NOT NULL, body TEXT NOT NULL,"
	" prev BLOB NOT NULL, hash BLOB NOT NULL) STRICT;"
	"CREATE INDEX entry_subject ON entry (type, skill, version);"
	"CREATE INDEX entry_name ON entry (name, skill) WHERE type = 'version';"
	"CREATE INDEX entry_path ON entry (path) WHERE type = 'version';"
	"CREATE INDEX entry_declared ON entry (skill)"
	" WHERE type = 'version' AND instr(body, '\"declared\":');"
	"CREATE TABLE blob (hash BLOB NOT NULL UNIQUE,"
	" data BLOB NOT NULL) STRICT;"

	/* From a source to the versions that name it. `verify` checks it. */
	"CREATE TABLE mention (seen INTEGER NOT NULL, address TEXT NOT NULL,"
	" skill INTEGER NOT NULL, version INTEGER NOT NULL,"
	" PRIMARY KEY (seen, address, skill, version)) STRICT, WITHOUT ROWID;"

	/* The signing key, the checksums, and the backups that were made. */
	"CREATE TABLE signer (key TEXT NOT NULL) STRICT;"
	"CREATE TABLE seal (name TEXT PRIMARY KEY, count INTEGER NOT NULL,"
	" sum INTEGER NOT NULL) STRICT, WITHOUT ROWID;"
	"CREATE TABLE backup (path TEXT PRIMARY KEY,"
	" seq INTEGER NOT NULL) STRICT;"

	/* The fingerprint of what each version added to each file. */
	"CREATE TABLE added (skill INTEGER NOT NULL, version INTEGER NOT NULL,"
	" seq INTEGER NOT NULL, file INTEGER NOT NULL,"
	" written INTEGER NOT NULL, recorded INTEGER NOT NULL,"
	" print BLOB NOT NULL) STRICT;"
	"CREATE INDEX added_time ON added (recorded);"

	/* What is being covered. */
	"CREATE TABLE meta (name TEXT PRIMARY KEY,"
	" value INTEGER NOT NULL) STRICT;"
	"CREATE TABLE project (path TEXT PRIMARY KEY,"
	" seen INTEGER NOT NULL) STRICT;"
	"CREATE TABLE root (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE)"
	" STRICT;"
	"CREATE TABLE notice (cause TEXT NOT NULL, path TEXT NOT NULL,"
	" detail TEXT NOT NULL, PRIMARY KEY (cause, path)) STRICT;"
	"CREATE TABLE transcript (id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" path TEXT NOT NULL UNIQUE, offset INTEGER NOT NULL,"
	" mark INTEGER NOT NULL, skipping INTEGER NOT NULL,"
	" state TEXT NOT NULL, harness TEXT NOT NULL, written INTEGER NOT NULL,"
	" records INTEGER NOT NULL, unknown INTEGER NOT NULL,"
	" unreadable INTEGER NOT NULL, events INTEGER NOT NULL,"
	" missed INTEGER NOT NULL) STRICT;"

	/* Evidence from sessions, which expires. */
	"CREATE TABLE session (id INTEGER PRIMARY KEY, harness TEXT NOT NULL,"
	" name TEXT NOT NULL, seen INTEGER NOT NULL, whole INTEGER NOT NULL,"
	" parent TEXT, UNIQUE (harness, name)) STRICT;"
	"CREATE TABLE print (id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" hash INTEGER NOT NULL UNIQUE, seen INTEGER NOT NULL,"
	" size INTEGER NOT NULL, data BLOB NOT NULL) STRICT;"
	"CREATE INDEX print_age ON print (seen, size);"
	"CREATE TABLE source (id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" session INTEGER NOT NULL, kind TEXT NOT NULL, locator TEXT NOT NULL,"
	" skill_file TEXT NOT NULL, mixed INTEGER NOT NULL,"
	" print INTEGER NOT NULL, time INTEGER NOT NULL,"
	" transcript INTEGER NOT NULL, offset INTEGER NOT NULL,"
	" UNIQUE (session, kind, locator, print)) STRICT;"
	"CREATE TABLE call (session INTEGER NOT NULL, call INTEGER NOT NULL,"
	" shown TEXT NOT NULL, print INTEGER NOT NULL,"
	" PRIMARY KEY (session, call)) STRICT, WITHOUT ROWID;"
	"CREATE TABLE claim (id INTEGER PRIMARY KEY, session INTEGER NOT NULL,"
	" call INTEGER NOT NULL, target INTEGER NOT NULL,"
	" scope INTEGER NOT NULL, flags INTEGER NOT NULL, inputs TEXT NOT NULL,"
	" print INTEGER NOT NULL, transcript INTEGER NOT NULL,"
	" offset INTEGER NOT NULL, upto INTEGER NOT NULL,"
	" time INTEGER NOT NULL, started INTEGER NOT NULL,"
	" ended INTEGER NOT NULL, arrived INTEGER NOT NULL,"
	" used INTEGER NOT NULL DEFAULT 0,"
	" UNIQUE (session, call, target)) STRICT;"
	"CREATE INDEX claim_target ON claim (target, ended);"
	"CREATE INDEX claim_arrival ON claim (target, arrived);"
	"CREATE INDEX claim_own ON claim (target, session) WHERE scope > 0;"
	"CREATE INDEX claim_use ON claim (session, time) WHERE used;"
	"CREATE TABLE lapse (harness TEXT NOT NULL, session TEXT NOT NULL,"
	" transcript INTEGER NOT NULL, begun INTEGER NOT NULL,"
	" PRIMARY KEY (harness, session, transcript)) STRICT, WITHOUT ROWID;"
	"CREATE INDEX lapse_transcript ON lapse (transcript);"
	"CREATE INDEX lapse_begun ON lapse (transcript) WHERE begun;"
	"CREATE TABLE recall (harness TEXT NOT NULL, session TEXT NOT NULL,"
	" PRIMARY KEY (harness, session)) STRICT, WITHOUT ROWID;"
	"CREATE TABLE voucher (id INTEGER PRIMARY KEY,"
	" session INTEGER NOT NULL, entry INTEGER NOT NULL, path TEXT NOT NULL,"
	" old INTEGER NOT NULL, new INTEGER NOT NULL, actor TEXT NOT NULL,"
	" action TEXT NOT NULL, skill TEXT NOT NULL, merged_into TEXT NOT NULL,"
	" transcript INTEGER NOT NULL, offset INTEGER NOT NULL,"
	" time INTEGER NOT NULL, arrived INTEGER NOT NULL,"
	" used INTEGER NOT NULL, UNIQUE (session, entry, path)) STRICT;"
	"CREATE INDEX voucher_path ON voucher (path, time);"
	"CREATE INDEX voucher_skill ON voucher (skill);"
	"CREATE INDEX voucher_merge ON voucher (merged_into)"
	" WHERE merged_into != '';"
	"CREATE TABLE touch (target INTEGER NOT NULL, written INTEGER NOT NULL,"
	" seq INTEGER NOT NULL, PRIMARY KEY (target, written, seq))"
	" STRICT, WITHOUT ROWID;"
	"CREATE TABLE review (seq INTEGER PRIMARY KEY) STRICT;",

	/* Format 2, whose trees have types of file that format 1 lacks. */
	"INSERT INTO meta SELECT 'upgraded',"
	" CAST(round((julianday() - 2440587.5) * 86400000) AS INTEGER)"
	" WHERE EXISTS (SELECT 1 FROM entry);"

	/* Both are empty in the entries of format 1. See entry_hash.h. */
	"ALTER TABLE entry ADD COLUMN salt BLOB NOT NULL DEFAULT x'';"
	"ALTER TABLE entry ADD COLUMN original BLOB NOT NULL DEFAULT x'';"

	/* The addresses that are not to be stored again. See forgotten.h. */
	"CREATE TABLE forgotten (salt BLOB NOT NULL, hash BLOB NOT NULL,"
	" length INTEGER NOT NULL, below INTEGER NOT NULL,"
	" tombstone INTEGER NOT NULL) STRICT;"

	/* A recorded tree as it would be described today. See version.h. */
	"CREATE TABLE baseline (skill INTEGER NOT NULL, recorded BLOB NOT NULL,"
	" seq INTEGER NOT NULL, tree BLOB NOT NULL,"
	" PRIMARY KEY (skill, recorded)) STRICT;"

	/* Versions whose review has begun, and runs that arrived together. */
	"CREATE TABLE reviewing (seq INTEGER PRIMARY KEY,"
	" lines INTEGER NOT NULL, stage INTEGER NOT NULL) STRICT;"
	"CREATE INDEX reviewing_stage ON reviewing (stage, seq, lines);"
	"CREATE TABLE burst (first INTEGER PRIMARY KEY,"
	" last INTEGER NOT NULL) STRICT;"

	/* Skills whose text has yet to be searched for what was revoked. */
	"CREATE TABLE unscreened (skill INTEGER PRIMARY KEY) STRICT;"

	/* The revocations in force, as a filter. See screen_rows.h. */
	"CREATE TABLE screen (revocation INTEGER PRIMARY KEY,"
	" data BLOB NOT NULL) STRICT;"

	/* For finding reverts, and the versions that met a limit. */
	"CREATE INDEX entry_tree ON entry"
	" (skill, substr(body, instr(body, '\"tree\":') + 8, 8), version)"
	" WHERE type = 'version';"
	"CREATE INDEX entry_limited ON entry (skill, version)"
	" WHERE (instr(body, '\"limits\":') OR"
	" (type = 'attribution' AND instr(body, '\"partial\":')));"

	/* The item that each copy holds, and hashes of where it belongs. */
	"CREATE TABLE copy (skill INTEGER PRIMARY KEY, item INTEGER NOT NULL,"
	" here INTEGER NOT NULL, anywhere INTEGER NOT NULL,"
	" plugin INTEGER NOT NULL) STRICT;"
	"CREATE INDEX copy_item ON copy (item);"
	"CREATE INDEX copy_here ON copy (here, item);"
	"CREATE INDEX copy_anywhere ON copy (anywhere, item);"

	/* From a file's hash to the versions that brought those bytes. */
	"CREATE TABLE holder (hash INTEGER NOT NULL, written INTEGER NOT NULL,"
	" seq INTEGER NOT NULL, PRIMARY KEY (hash, written, seq))"
	" STRICT, WITHOUT ROWID;"

	/* What rules a file out of a search. See file_filter.h. */
	"CREATE TABLE filter (hash BLOB NOT NULL UNIQUE,"
	" sum INTEGER NOT NULL, data BLOB NOT NULL) STRICT;"
	"INSERT INTO meta SELECT 'unfiltered', skill FROM entry"
	" WHERE type = 'version' ORDER BY skill DESC LIMIT 1;"

	/* What sessions loaded, and where they worked. See load.h. */
	"CREATE TABLE load (harness TEXT NOT NULL, session TEXT NOT NULL,"
	" way INTEGER NOT NULL, skill_file TEXT NOT NULL,"
	" sketch INTEGER NOT NULL, first INTEGER NOT NULL,"
	" last INTEGER NOT NULL, copied INTEGER NOT NULL,"
	" record INTEGER NOT NULL, transcript INTEGER NOT NULL) STRICT;"
	"CREATE INDEX load_session ON load (session);"
	"CREATE INDEX load_record ON load (record) WHERE record;"
	"CREATE TABLE sketch (hash INTEGER PRIMARY KEY,"
	" data BLOB NOT NULL) STRICT;"
	"CREATE TABLE loading (session INTEGER NOT NULL, call INTEGER NOT NULL,"
	" skill_file TEXT NOT NULL, way INTEGER NOT NULL,"
	" alone INTEGER NOT NULL, stored INTEGER NOT NULL,"
	" PRIMARY KEY (session, call, skill_file)) STRICT, WITHOUT ROWID;"
	"CREATE TABLE activity (harness TEXT NOT NULL, session TEXT NOT NULL,"
	" project TEXT NOT NULL, parent TEXT NOT NULL, folder TEXT NOT NULL,"
	" forked INTEGER NOT NULL, first INTEGER NOT NULL,"
	" last INTEGER NOT NULL, PRIMARY KEY (harness, session, project))"
	" STRICT, WITHOUT ROWID;"
	/* Rereading for a session that none can be takes in only the loads. */
	"INSERT INTO lapse SELECT harness, char(10), id, 1 FROM transcript;"

	/* What calls did to the lines of items. See call_hunks.h. */
	"CREATE TABLE hunks (session INTEGER NOT NULL, call INTEGER NOT NULL,"
	" target INTEGER NOT NULL, print INTEGER NOT NULL, data BLOB NOT NULL,"
	" PRIMARY KEY (session, call, target)) STRICT;"
	"CREATE INDEX added_skill ON added (skill, seq);"

	/* Who read each source, and who wrote each relay. See relay.h. */
	"CREATE TABLE intake (source INTEGER NOT NULL, agent INTEGER NOT NULL,"
	" key INTEGER NOT NULL, author TEXT NOT NULL,"
	" transcript INTEGER NOT NULL, offset INTEGER NOT NULL,"
	" time INTEGER NOT NULL, PRIMARY KEY (source, agent, key))"
	" STRICT, WITHOUT ROWID;"
	"CREATE TABLE own_relay (session INTEGER NOT NULL,"
	" agent INTEGER NOT NULL, print INTEGER NOT NULL,"
	" kind INTEGER NOT NULL, source INTEGER NOT NULL,"
	" transcript INTEGER NOT NULL, offset INTEGER NOT NULL,"
	" time INTEGER NOT NULL, PRIMARY KEY (session, agent, print))"
	" STRICT, WITHOUT ROWID;"
	"CREATE TABLE authored (key INTEGER NOT NULL,"
	" transcript INTEGER NOT NULL, offset INTEGER NOT NULL,"
	" time INTEGER NOT NULL, harness TEXT NOT NULL, session TEXT NOT NULL,"
	" agent INTEGER NOT NULL, print INTEGER NOT NULL,"
	" PRIMARY KEY (key, time, transcript, offset)) STRICT, WITHOUT ROWID;"

	/* The phrase index. See segment.h. A live segment has a size. */
	"CREATE TABLE segment (id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" first INTEGER NOT NULL, last INTEGER NOT NULL, made INTEGER NOT NULL,"
	" size INTEGER NOT NULL, stale INTEGER NOT NULL, key INTEGER NOT NULL,"
	" directory BLOB NOT NULL) STRICT;"
	"CREATE TABLE posting (id INTEGER PRIMARY KEY,"
	" data BLOB NOT NULL) STRICT;"

	/* Work that killed its process, and is not tried again unasked. */
	"CREATE TABLE set_aside (work TEXT NOT NULL, path TEXT NOT NULL,"
	" seq INTEGER NOT NULL, cause TEXT NOT NULL,"
	" PRIMARY KEY (work, path, seq)) STRICT;"

	/*
	 * A source gains its go-between. The rows are deleted and inserted, so
	 * that the checksum follows them and still shows an earlier edit.
	 */
	"CREATE TEMP TABLE old_source AS SELECT * FROM source;"
	"CREATE TEMP TABLE old_counter AS SELECT * FROM sqlite_sequence"
	" WHERE name = 'source';"
	"DELETE FROM source WHERE 1; DROP TABLE source;"
	"CREATE TABLE source (id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" session INTEGER NOT NULL, kind TEXT NOT NULL, locator TEXT NOT NULL,"
	" skill_file TEXT NOT NULL, mixed INTEGER NOT NULL,"
	" print INTEGER NOT NULL, time INTEGER NOT NULL,"
	" transcript INTEGER NOT NULL, offset INTEGER NOT NULL,"
	" through_kind TEXT NOT NULL, through TEXT NOT NULL,"
	" claimed INTEGER NOT NULL,"
	" UNIQUE (session, kind, locator, print, through)) STRICT;"
	"INSERT INTO main.sqlite_sequence SELECT * FROM old_counter;"
	"INSERT INTO source SELECT *, '', '', 0 FROM old_source;"
	"CREATE INDEX source_print ON source (print DESC);"
	"DROP TABLE old_source; DROP TABLE old_counter;",
};

int64_t schema_latest(void)
{
	return LEN(steps);
}

void schema_migrate(struct store *s, int64_t from, int64_t to)
{
	char *stamp = xformat(
		"PRAGMA application_id = %d; PRAGMA user_version = %lld",
		APPLICATION_ID, (long long)to);

	for (int64_t i = from; i < to; i++)
		sql_script(s, steps[i]);
	sql_script(s, stamp);
	free(stamp);
}

int schema_read_format(struct store *s)
{
	int64_t format, id;
	bool blank;

	/* Read from one snapshot: a writer may be creating the store. */
	sql_run(s, "SAVEPOINT format", NONE);
	format = sql_int(s, "PRAGMA user_version", NONE);
	id = sql_int(s, "PRAGMA application_id", NONE);
	blank = !sql_int(s, "SELECT count(*) FROM sqlite_schema", NONE);
	sql_run(s, "RELEASE format", NONE);
	if (s->failed)
		return -1;
	if (format < 0 || (!blank && id != APPLICATION_ID))
		return error_fault("'%s' is not a skilltrail store", s->file);
	if (format > (int64_t)LEN(steps))
		return error_fault("'%s' has format %lld and needs a newer "
				   "skilltrail; this one knows up to %zu",
				   s->file, (long long)format, LEN(steps));
	s->exists = !blank;
	s->format = format;
	return 0;
}

void schema_tables(struct store *s, struct strings *names)
{
	sql_strings(s, names,
		    "SELECT name FROM sqlite_schema WHERE type = 'table'",
		    NONE);
}

/* Each string is an object's name for messages, a newline, and its SQL. */
static void list_objects(struct store *s, struct strings *objects)
{
	sql_strings(s, objects,
		    "SELECT format('%s ''%s''%s%s %s', type, name, "
		    "char(10), tbl_name, sql) FROM sqlite_schema",
		    NONE);
}

static bool all_among(const struct strings *objects,
		      const struct strings *others, const char *finding,
		      struct buf *reason)
{
	EACH (object, *objects)
		if (!strings_has(others, *object)) {
			buf_addf(reason, "the %.*s %s",
				 (int)strcspn(*object, "\n"), *object, finding);
			return false;
		}
	return true;
}

bool schema_check(struct store *s, struct buf *reason)
{
	struct store *model = store_open_empty(s->dir);
	struct strings ours = { 0 }, actual = { 0 };
	bool ok;

	if (!model)
		die("cannot make a database in memory");
	list_objects(model, &ours);
	list_objects(s, &actual);
	ok = all_among(&ours, &actual, "has been dropped or changed", reason) &&
	     all_among(&actual, &ours, "has been added", reason);
	strings_release(&ours);
	strings_release(&actual);
	store_close(model);
	return ok;
}
