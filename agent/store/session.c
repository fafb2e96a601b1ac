#include "agent/store/session.h"

#include "agent/store/call_hunks.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/outline.h"
#include "agent/store/relay.h"
#include "agent/store/sql.h"
#include "scanner/base/clock.h"

int64_t session_put(struct store *s, const char *harness, const char *name,
		    int64_t seen)
{
	/* RETURNING makes a temporary table, which costs more than a lookup. */
	sql_run(s,
		"INSERT INTO session VALUES (NULL, ?1, ?2, ?3, "
		"(SELECT ifnull(max(seq), 0) FROM entry), NULL) "
		"ON CONFLICT DO UPDATE SET seen = max(seen, ?3)",
		TEXT(harness), TEXT(name), INT(seen));
	return session_find(s, harness, name);
}

int64_t session_find(struct store *s, const char *harness, const char *name)
{
	return sql_int(s,
		       "SELECT id FROM session WHERE harness = ? AND name = ?",
		       TEXT(harness), TEXT(name));
}

void session_set_parent(struct store *s, int64_t session, const char *parent,
			int64_t forked)
{
	sql_run(s,
		"UPDATE session SET parent = ?1 || iif(?2, char(10) || ?2, '') "
		"WHERE id = ?3",
		TEXT(parent), INT(forked), INT(session));
}

void session_get(struct store *s, int64_t session, struct writer *out)
{
	sqlite3_stmt *q =
		sql_query(s, "SELECT harness, name FROM session WHERE id = ?",
			  INT(session));

	*out = (struct writer){ 0 };
	if (sql_row(s, q)) {
		out->harness = sql_dup(q, 0);
		out->session = sql_bytes(q, 1).n ? sql_dup(q, 1) : NULL;
		sql_stop(q);
	}
}

int64_t session_count(struct store *s)
{
	return sql_int(s, "SELECT count(*) FROM session WHERE name != ''",
		       NONE);
}

bool session_is_complete(struct store *s, const struct writer *w, int64_t seq)
{
	return sql_int(s,
		       "SELECT whole < ? FROM session "
		       "WHERE harness = ? AND name = ?",
		       INT(seq), TEXT(w->harness), TEXT(w->session));
}

static int64_t put_locked(struct store *s, struct span fingerprint,
			  int64_t seen)
{
	/* The nonce is a hash of the rest. */
	struct digest hash =
		digest_of(span_take(fingerprint, (size_t)2 * CIPHER_NONCE));
	int64_t id;

	id = sql_int(s, "SELECT id FROM print WHERE hash = ?",
		     INT(digest_short(&hash)));
	if (id) {
		sql_run(s,
			"UPDATE print SET seen = ?1 "
			"WHERE id = ?2 AND seen < ?1",
			INT(seen), INT(id));
		return id;
	}
	store_set(s, META_FINGERPRINT_BYTES,
		  store_get(s, META_FINGERPRINT_BYTES) +
			  (int64_t)fingerprint.n);
	sql_run(s, "INSERT INTO print VALUES (NULL, ?, ?, ?, ?)",
		INT(digest_short(&hash)), INT(seen), INT(fingerprint.n),
		BLOB(fingerprint));
	return sqlite3_last_insert_rowid(s->db);
}

int64_t fingerprint_put(struct store *s, struct span fingerprint, int64_t seen)
{
	struct buf locked = { 0 };
	int64_t id;

	fingerprint_lock(s, fingerprint, &locked);
	id = locked.n ? put_locked(s, buf_span(&locked), seen) : 0;
	buf_release(&locked);
	return id;
}

void fingerprint_get(struct store *s, int64_t fingerprint, struct buf *out)
{
	sqlite3_stmt *q = sql_query(s, "SELECT data FROM print WHERE id = ?",
				    INT(fingerprint));

	buf_resize(out, 0);
	if (sql_row(s, q)) {
		fingerprint_unlock(s, sql_bytes(q, 0), out);
		sql_stop(q);
	}
}

void place_release(struct place *p)
{
	free(p->locator);
	free(p->skill_file);
	free(p->through.locator);
}

void places_release(struct places *list)
{
	EACH (p, *list)
		place_release(p);
	free(list->v);
	*list = (struct places){ 0 };
}

bool places_have(const struct places *list, const struct place *p)
{
	EACH (known, *list)
		if (known->kind == p->kind &&
		    str_eq(known->locator, p->locator))
			return true;
	return false;
}

json_object *places_encode(const struct places *list)
{
	json_object *o = json_object_new_object();
	json_object *array = json_set_array(o, "places");

	EACH (p, *list) {
		json_object *item = json_add_object(array);

		json_set_str(item, "kind", source_kind_name(p->kind));
		json_set_str(item, "locator", p->locator);
		if (p->skill_file)
			json_set_str(item, "skill_file", p->skill_file);
		if (p->through.locator)
			through_encode(item, &p->through);
	}
	return o;
}

void places_from_json(struct places *list, json_object *o)
{
	JSON_EACH (item, json_get(o, "places")) {
		struct place p = {
			.kind = source_kind_named(json_str(item.v, "kind")),
			.locator = span_dup(json_text(item.v, "locator")),
			.through = through_decode(item.v),
		};

		str_set(&p.skill_file, json_str(item.v, "skill_file"));
		PUSH(*list, p);
	}
}

void places_decode(struct places *list, struct span text)
{
	json_object *o = json_parse(text, NULL);

	places_from_json(list, o);
	json_object_put(o);
}

int64_t source_put(struct store *s, int64_t session,
		   const struct source *source)
{
	const struct input *through = &source->place.through;

	sql_run(s,
		"INSERT OR IGNORE INTO source "
		"VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		INT(session), TEXT(source_kind_name(source->place.kind)),
		TEXT(source->place.locator), TEXT(source->place.skill_file),
		INT(source->mixed), INT(source->fingerprint),
		INT(source->at.time), INT(source->at.transcript),
		INT(source->at.offset),
		TEXT(through->locator ? source_kind_name(through->kind) : ""),
		TEXT(through->locator), INT(source->place.claimed));
	return sqlite3_changes(s->db) ? sqlite3_last_insert_rowid(s->db) : 0;
}

int64_t source_find(struct store *s, int64_t session,
		    const struct source *source)
{
	const struct place *p = &source->place;

	return sql_int(s,
		       "SELECT id FROM source WHERE session = ? AND kind = ? "
		       "AND locator = ? AND print = ? AND through = ?",
		       INT(session), TEXT(source_kind_name(p->kind)),
		       TEXT(p->locator), INT(source->fingerprint),
		       TEXT(p->through.locator));
}

/* From the columns through_kind and through, the first of which is `column`. */
static struct input read_through(sqlite3_stmt *q, int column)
{
	if (!sql_bytes(q, column).n)
		return (struct input){ 0 };
	return (struct input){ source_kind_named(sql_bytes(q, column).p),
			       sql_dup(q, column + 1) };
}

#define SOURCE_SELECT                                                      \
	"SELECT id, kind, locator, skill_file, mixed, print, transcript, " \
	"offset, time, through_kind, through, claimed FROM source "

static void read_sources(struct store *s, sqlite3_stmt *q, struct sources *out)
{
	while (sql_row(s, q)) {
		const char *kind = (const char *)sqlite3_column_text(q, 1);
		struct source source = {
			.id = sql_number(q, 0),
			.place = { source_kind_named(kind), sql_dup(q, 2),
				   sql_bytes(q, 3).n ? sql_dup(q, 3) : NULL,
				   read_through(q, 9), sql_number(q, 11) },
			.mixed = sql_number(q, 4),
			.fingerprint = sql_number(q, 5),
			.at = { sql_number(q, 6), sql_number(q, 7),
				sql_number(q, 8) },
		};

		PUSH(*out, source);
	}
}

void sources_get(struct store *s, int64_t session, struct sources *out)
{
	sqlite3_stmt *q = sql_query(
		s,
		"WITH RECURSIVE ancestry (who, until) AS (SELECT ?1, ?2 UNION "
		"SELECT p.id, min(until, "
		"ifnull(nullif(CAST(substr(c.parent, " SESSION_PARENT_END
		" + 1) AS INTEGER), 0), until)) "
		"FROM ancestry JOIN session c ON c.id = who "
		"JOIN session p ON " SESSION_IS_PARENT ") " SOURCE_SELECT
		"JOIN (SELECT who, max(until) AS until FROM ancestry "
		"GROUP BY who) ON session = who AND time <= until "
		"ORDER BY kind, locator, id",
		INT(session), INT(NEVER));

	read_sources(s, q, out);
}

void source_get(struct store *s, int64_t id, struct sources *out)
{
	read_sources(s, sql_query(s, SOURCE_SELECT "WHERE id = ?", INT(id)),
		     out);
}

void sources_release(struct sources *list)
{
	EACH (source, *list)
		place_release(&source->place);
	free(list->v);
	*list = (struct sources){ 0 };
}

int64_t source_count(struct store *s)
{
	return sql_int(s, "SELECT count(*) FROM source", NONE);
}

void sources_each(struct store *s, source_fn *fn, void *context)
{
	sqlite3_stmt *q =
		sql_query(s,
			  "SELECT kind, locator, harness, name, min(iif(time, "
			  "time, seen)), through_kind, through "
			  "FROM source JOIN session ON session.id = session "
			  "GROUP BY session, kind, locator, through",
			  NONE);

	while (sql_row(s, q)) {
		struct cited c = { .kind = source_kind_named(sql_bytes(q, 0).p),
				   .locator = sql_dup(q, 1),
				   .reader = { .harness = sql_dup(q, 2),
					       .session = sql_dup(q, 3) },
				   .time = sql_number(q, 4),
				   .through = read_through(q, 5) };

		fn(context, &c);
		cited_release(&c);
	}
}

void call_put(struct store *s, int64_t session, int64_t call,
	      const struct places *shown, const struct outline *outline,
	      int64_t fingerprint)
{
	json_object *places = places_encode(shown);

	outline_encode(places, outline);
	sql_run(s, "REPLACE INTO call VALUES (?, ?, ?, ?)", INT(session),
		INT(call), SPAN(json_dump(places)), INT(fingerprint));
	json_object_put(places);
}

bool call_get(struct store *s, int64_t session, int64_t call,
	      struct places *shown, struct outline *outline,
	      int64_t *fingerprint)
{
	sqlite3_stmt *q = sql_query(
		s,
		"SELECT shown, print FROM call WHERE session = ? AND call = ?",
		INT(session), INT(call));
	json_object *o;

	if (!sql_row(s, q))
		return false;
	o = json_parse(sql_bytes(q, 0), NULL);
	places_from_json(shown, o);
	outline_decode(outline, o);
	json_object_put(o);
	*fingerprint = sql_number(q, 1);
	sql_stop(q);
	return true;
}

void call_remove(struct store *s, int64_t session, int64_t call)
{
	sql_run(s, "DELETE FROM call WHERE session = ? AND call = ?",
		INT(session), INT(call));
}

#define OLD_FINGERPRINTS "(SELECT id FROM print WHERE seen < ?1)"
#define OLD_SESSIONS "(SELECT id FROM session WHERE seen < ?1)"
#define OLD " WHERE print IN " OLD_FINGERPRINTS " OR session IN " OLD_SESSIONS
#define OLD_CALL_WRITES OLD " OR arrived < ?1"
#define OLD_LEDGER_ROWS " WHERE session IN " OLD_SESSIONS " OR arrived < ?1"

/* The sessions and transcripts that are about to lose evidence. */
#define LOSSES                                                              \
	"(SELECT session, transcript FROM source" OLD " "                   \
	"UNION SELECT session, transcript FROM voucher" OLD_LEDGER_ROWS " " \
	"UNION SELECT session, transcript FROM claim" OLD_CALL_WRITES ")"

void evidence_expire(struct store *s, int64_t time)
{
	static const char *const steps[] = {
		"INSERT OR IGNORE INTO lapse "
		"SELECT harness, name, transcript, 0 "
		"FROM " LOSSES " JOIN session ON id = session WHERE transcript",
		"DELETE FROM source" OLD,
		"DELETE FROM call" OLD,
		"DELETE FROM claim" OLD_CALL_WRITES,
		"DELETE FROM voucher" OLD_LEDGER_ROWS,
		"DELETE FROM print WHERE seen < ?1",
		"DELETE FROM session WHERE seen < ?1",
	};

	sql_run(s,
		"UPDATE session SET whole = ?2 "
		"WHERE id IN (SELECT session FROM " LOSSES ")",
		INT(time), INT(chain_head(s).seq));
	for (size_t i = 0; i < LEN(steps); i++)
		sql_run(s, steps[i], INT(time));
	call_hunks_prune(s);
	relays_prune(s);
	store_set(s, META_FINGERPRINT_BYTES,
		  sql_int(s, "SELECT sum(size) FROM print", NONE));
}

int64_t evidence_cutoff(struct store *s, int64_t bytes)
{
	return sql_int(s,
		       "SELECT seen + 1 FROM (SELECT seen, sum(size) OVER "
		       "(ORDER BY seen DESC) AS total FROM print) "
		       "WHERE total > ? LIMIT 1",
		       INT(bytes));
}

void evidence_reset(struct store *s)
{
	evidence_expire(s, NEVER);
	sql_script(s, "DELETE FROM touch WHERE 1; DELETE FROM lapse WHERE 1;"
		      "DELETE FROM transcript WHERE 1");
	relays_prune(s);
}
