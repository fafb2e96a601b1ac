#include "agent/store/chain.h"

#include "agent/store/entry_hash.h"
#include "agent/store/sql.h"
#include "scanner/base/clock.h"

bool entry_is_intact(const struct entry *e)
{
	struct digest hash = entry_hash(e);

	return digest_eq(&hash, &e->hash) && entry_is_well_formed(e);
}

/* Sets null if there are no bytes. */
static void set_hex(json_object *o, const char *name, struct span bytes)
{
	struct buf hex = { 0 };

	buf_add_hex(&hex, bytes);
	json_set_str(o, name, bytes.n ? buf_str(&hex) : NULL);
	buf_release(&hex);
}

/* JSON cannot carry bytes that are not UTF-8, so those go in hexadecimal. */
static void set_bytes(json_object *o, const char *name, struct span bytes)
{
	json_object *text = json_set(o, name, json_string(bytes));
	char *field;

	if (span_eq(json_text(text, ""), bytes))
		return;
	field = xformat("%s_hex", name);
	set_hex(o, field, bytes);
	free(field);
}

static void set_hashes(json_object *o, const struct entry *e)
{
	struct digest digest = entry_digest(e);

	json_set_digest(o, "prev", &e->prev);
	json_set_digest(o, "hash", &e->hash);
	json_set_str(o, "digest",
		     entry_is_format_1(e) ? NULL : digest_hex(&digest).s);
}

json_object *chain_export_digest(const struct entry *e)
{
	json_object *o = json_object_new_object();

	json_set_int(o, "seq", e->seq);
	set_hashes(o, e);
	return o;
}

json_object *chain_export(const struct entry *e)
{
	json_object *o = json_object_new_object();

	json_set_int(o, "seq", e->seq);
	json_set_int(o, "time", e->time);
	set_bytes(o, "type", e->type);
	json_set_int(o, "skill", e->skill);
	json_set_int(o, "version", e->version);
	set_bytes(o, "name", e->name);
	set_bytes(o, "path", e->path);
	set_bytes(o, "body", e->body);
	set_hashes(o, e);
	set_hex(o, "salt", e->salt);
	set_hex(o, "original", e->original);
	return o;
}

struct head chain_head(struct store *s)
{
	sqlite3_stmt *q = sql_query(
		s, "SELECT seq, hash FROM entry ORDER BY seq DESC LIMIT 1",
		NONE);
	struct head head = { 0 };

	if (sql_row(s, q)) {
		head.seq = sql_number(q, 0);
		digest_from_bytes(sql_bytes(q, 1), &head.hash);
		sql_stop(q);
	}
	return head;
}

bool chain_id(struct store *s, struct digest *id)
{
	sqlite3_stmt *q =
		sql_query(s, "SELECT hash FROM entry WHERE seq = 1", NONE);
	bool found = sql_row(s, q) && digest_from_bytes(sql_bytes(q, 0), id);

	sql_stop(q);
	return found;
}

int64_t chain_last_unsalted(struct store *s)
{
	return sql_int(s,
		       "SELECT max(seq) FROM entry WHERE salt = x'' "
		       "AND original = x''",
		       NONE);
}

/* A reader's snapshot does not change, so a reader counts only once. */
bool chain_has_holes(struct store *s)
{
	if (s->writer || !s->holes_known)
		s->holes = sql_int(s,
				   "SELECT (SELECT count(*) FROM entry) != "
				   "(SELECT max(seq) FROM entry)",
				   NONE);
	s->holes_known = true;
	return s->holes;
}

int64_t chain_length(const char *state_dir)
{
	struct store *s = store_open_reader(state_dir);
	int64_t seq = s ? chain_head(s).seq : -1;

	if (s && store_failed(s))
		seq = -1;
	store_close(s);
	return seq;
}

void chain_append(struct store *s, struct entry *e)
{
	struct head head = chain_head(s);
	struct entry salted;
	char salt[SALT_SIZE];

	e->seq = head.seq + 1;
	e->time = clock_now();
	e->prev = head.hash;
	salted = *e;
	salted.salt = entry_salt(s, salt);
	e->hash = entry_hash(&salted);
	sql_run(s,
		"INSERT INTO entry "
		"VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, x'')",
		INT(e->seq), INT(e->time), SPAN(e->type), INT(e->skill),
		INT(e->version), SPAN(e->name), SPAN(e->path), SPAN(e->body),
		BLOB(digest_span(&e->prev)), BLOB(digest_span(&e->hash)),
		BLOB(salted.salt));
}

int64_t chain_add(struct store *s, const char *type, int64_t skill,
		  int64_t version, json_object *body)
{
	struct entry e = { .type = span_of(type),
			   .skill = skill,
			   .version = version,
			   .body = json_dump(body) };

	chain_append(s, &e);
	json_object_put(body);
	return e.seq;
}

void chain_rows(struct store *s, sqlite3_stmt *q, entry_fn *fn, void *context)
{
	while (sql_row(s, q)) {
		struct entry e = { .seq = sql_number(q, 0),
				   .time = sql_number(q, 1),
				   .type = sql_bytes(q, 2),
				   .skill = sql_number(q, 3),
				   .version = sql_number(q, 4),
				   .name = sql_bytes(q, 5),
				   .path = sql_bytes(q, 6),
				   .body = sql_bytes(q, 7),
				   .salt = sql_bytes(q, 10),
				   .original = sql_bytes(q, 11) };

		/* A malformed hash must not pass for the first `prev`, 0. */
		if (!digest_from_bytes(sql_bytes(q, 8), &e.prev))
			e.prev.bytes[0] = 1;
		digest_from_bytes(sql_bytes(q, 9), &e.hash);
		if (!fn(context, &e)) {
			sql_stop(q);
			return;
		}
	}
}

void chain_each(struct store *s, int64_t seq, entry_fn *fn, void *context)
{
	chain_select(s, fn, context, "WHERE seq > ? ORDER BY seq", INT(seq));
}

void chain_each_from(struct store *s, const char *type, int64_t skill,
		     int64_t version, int64_t seq, entry_fn *fn, void *context)
{
	chain_select(s, fn, context,
		     "WHERE type = ? AND skill = ? AND version = ? AND "
		     "seq >= ? ORDER BY seq",
		     TEXT(type), INT(skill), INT(version), INT(seq));
}

void chain_each_newest(struct store *s, const char *type, entry_fn *fn,
		       void *context)
{
	chain_select(s, fn, context,
		     "WHERE type = ? AND skill = 0 AND "
		     "version = 0 ORDER BY seq DESC",
		     TEXT(type));
}

int64_t chain_last(struct store *s, const char *type)
{
	return sql_int(
		s,
		"SELECT max(seq) FROM entry WHERE type = ? AND skill = 0 "
		"AND version = 0",
		TEXT(type));
}

int64_t chain_seq_at(struct store *s, int64_t time)
{
	int64_t low = 0, high = chain_head(s).seq;

	while (low < high) {
		int64_t middle = high - (high - low) / 2;

		if (sql_int(s, "SELECT time FROM entry WHERE seq = ?",
			    INT(middle)) <= time)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

int64_t chain_count(struct store *s, const char *type)
{
	return sql_int(s, "SELECT count(*) FROM entry WHERE type = ?",
		       TEXT(type));
}
