#include "agent/store/coverage.h"

#include <errno.h>

#include "agent/store/sql.h"
#include "scanner/base/clock.h"

void gap_append(struct store *s, const struct gap *gap)
{
	json_object *body = json_object_new_object();
	struct entry e = { .type = span_of(ENTRY_GAP),
			   .path = span_of(gap->path) };

	json_set_str(body, "cause", gap->cause);
	json_set_str(body, "detail", gap->detail);
	if (gap->to) {
		json_set_int(body, "from", gap->from);
		json_set_int(body, "to", gap->to);
	}
	e.body = json_dump(body);
	chain_append(s, &e);
	json_object_put(body);
}

json_object *gap_from_entry(struct gap *gap, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);

	if (!body)
		body = json_object_new_object();
	json_set(body, "path", json_string(e->path));
	*gap = (struct gap){ .cause = json_text(body, "cause").p,
			     .path = json_text(body, "path").p,
			     .detail = json_text(body, "detail").p,
			     .from = json_int(body, "from"),
			     .to = json_int(body, "to") };
	return body;
}

static struct coverage_note *find(const struct coverage_notes *list,
				  const char *cause, const char *path)
{
	EACH (n, *list)
		if (str_eq(n->cause, cause) && str_eq(n->path, path))
			return n;
	return NULL;
}

void coverage_add(struct coverage_notes *list, const char *cause,
		  const char *path, const char *detail)
{
	size_t same_cause = 0;

	if (find(list, cause, path))
		return;
	EACH (n, *list)
		same_cause += str_eq(n->cause, cause);
	if (same_cause == COVERAGE_NOTES_MAX) {
		path = "";
		detail = "more places than are listed here";
	}
	if (same_cause <= COVERAGE_NOTES_MAX)
		PUSH(*list,
		     (struct coverage_note){ xstrdup(cause), xstrdup(path),
					     xstrdup(detail) });
}

/* The readers of transcripts give some numbers a meaning of their own. */
static const char *describe_error(int error)
{
	switch (error) {
	case EBUSY:
		return "the database is locked";
	case EBADMSG:
		return "not a sound SQLite database";
	case EILSEQ:
		return "the compressed data is cut short or corrupt";
	case ENOMSG:
		return "its lines end in CR alone; convert them to LF";
	default:
		return strerror(error);
	}
}

void coverage_add_unreadable(struct coverage_notes *list, const char *path,
			     int error)
{
	if (error != ENOENT && error != ENOTDIR)
		coverage_add(list, "unreadable", path, describe_error(error));
}

static void coverage_note_release(struct coverage_note *n)
{
	free(n->cause);
	free(n->path);
	free(n->detail);
}

void coverage_remove(struct coverage_notes *list, const char *cause,
		     const char *path)
{
	struct coverage_note *n = find(list, cause, path);

	if (n) {
		coverage_note_release(n);
		*n = list->v[--list->n];
	}
}

void coverage_release(struct coverage_notes *list)
{
	EACH (n, *list)
		coverage_note_release(n);
	free(list->v);
	*list = (struct coverage_notes){ 0 };
}

void coverage_get(struct store *s, struct coverage_notes *out)
{
	sqlite3_stmt *q = sql_query(
		s, "SELECT cause, path, detail FROM notice ORDER BY 1, 2",
		NONE);

	while (sql_row(s, q))
		PUSH(*out, (struct coverage_note){ sql_dup(q, 0), sql_dup(q, 1),
						   sql_dup(q, 2) });
}

void coverage_put(struct store *s, const struct coverage_notes *now)
{
	struct coverage_notes before = { 0 };

	coverage_get(s, &before);
	EACH (n, before)
		if (!find(now, n->cause, n->path))
			sql_run(s,
				"DELETE FROM notice "
				"WHERE cause = ? AND path = ?",
				TEXT(n->cause), TEXT(n->path));
	EACH (n, *now) {
		const struct coverage_note *old =
			find(&before, n->cause, n->path);

		if (!old &&
		    !str_in(n->cause, COVERAGE_IGNORED " " COVERAGE_UNCOVERED))
			gap_append(s, &(struct gap){ n->cause, n->path,
						     n->detail, 0, 0 });
		if (!old || !str_eq(old->detail, n->detail))
			sql_run(s, "REPLACE INTO notice VALUES (?, ?, ?)",
				TEXT(n->cause), TEXT(n->path), TEXT(n->detail));
	}
	coverage_release(&before);
}

bool root_known(struct store *s, const char *path)
{
	return sql_int(s, "SELECT 1 FROM root WHERE path = ?", TEXT(path));
}

void root_add(struct store *s, const char *path)
{
	sql_run(s, "INSERT OR IGNORE INTO root (path) VALUES (?)", TEXT(path));
}

void roots_get(struct store *s, struct strings *out)
{
	sql_strings(s, out, "SELECT path FROM root ORDER BY id", NONE);
}

void roots_keep(struct store *s, const struct strings *roots)
{
	struct strings stored = { 0 };
	struct table wanted = { 0 };

	EACH (path, *roots)
		table_add(&wanted, span_of(*path));
	roots_get(s, &stored);
	EACH (path, stored)
		if (!table_get(&wanted, span_of(*path)))
			sql_run(s, "DELETE FROM root WHERE path = ?",
				TEXT(*path));
	table_release(&wanted, NULL);
	strings_release(&stored);
}

/* The time is kept to the hour, so that most hooks wait for no commit. */
void project_put(struct store *s, const char *path)
{
	sql_run(s,
		"INSERT INTO project VALUES (?1, ?2) "
		"ON CONFLICT DO UPDATE SET seen = ?2 WHERE abs(seen - ?2) > ?3",
		TEXT(path), INT(clock_now()), INT(HOUR));
}

bool project_known(struct store *s, const char *path)
{
	return sql_int(s, "SELECT 1 FROM project WHERE path = ?", TEXT(path));
}

void project_remove(struct store *s, const char *path)
{
	sql_run(s, "DELETE FROM project WHERE path = ?", TEXT(path));
}

void projects_get(struct store *s, int64_t time, struct strings *out)
{
	sql_strings(s, out,
		    "SELECT path FROM project WHERE seen < ? ORDER BY rowid",
		    INT(time));
}
