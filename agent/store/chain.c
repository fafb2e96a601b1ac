#include "agent/store/chain.h"

#include "agent/store/sql.h"
#include "scanner/base/clock.h"

static void add_field(struct buf *out, struct span field)
{
	buf_addf(out, "%zu:", field.n);
	buf_add(out, field);
	buf_addc(out, ',');
}

static void add_number(struct buf *out, int64_t number)
{
	char text[32];

	snprintf(text, sizeof(text), "%lld", (long long)number);
	add_field(out, span_of(text));
}

static struct digest chain_hash(const struct entry *e)
{
	struct digest_text prev = digest_hex(&e->prev);
	struct buf bytes = { 0 };
	struct digest hash;

	buf_room(&bytes, 256 + e->name.n + e->path.n + e->body.n);
	add_field(&bytes, span_of(prev.s));
	add_number(&bytes, e->seq);
	add_number(&bytes, e->time);
	add_field(&bytes, e->type);
	add_number(&bytes, e->skill);
	add_number(&bytes, e->version);
	add_field(&bytes, e->name);
	add_field(&bytes, e->path);
	add_field(&bytes, e->body);
	hash = digest_of(buf_span(&bytes));
	buf_release(&bytes);
	return hash;
}

bool entry_is_intact(const struct entry *e)
{
	struct digest hash = chain_hash(e);

	return digest_eq(&hash, &e->hash);
}

/* JSON cannot carry bytes that are not UTF-8, so those go in hexadecimal. */
static void set_bytes(json_object *o, const char *name, struct span bytes)
{
	json_object *text = json_set(o, name, json_string(bytes));
	struct buf hex = { 0 };
	char *field;

	if (span_eq(json_text(text, ""), bytes))
		return;
	for (size_t i = 0; i < bytes.n; i++)
		buf_addf(&hex, "%02x", (unsigned char)bytes.p[i]);
	field = xformat("%s_hex", name);
	json_set_str(o, field, buf_str(&hex));
	free(field);
	buf_release(&hex);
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
	json_set_str(o, "prev", digest_hex(&e->prev).s);
	json_set_str(o, "hash", digest_hex(&e->hash).s);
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

	e->seq = head.seq + 1;
	e->time = clock_now();
	e->prev = head.hash;
	e->hash = chain_hash(e);
	sql_run(s, "INSERT INTO entry VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		INT(e->seq), INT(e->time), SPAN(e->type), INT(e->skill),
		INT(e->version), SPAN(e->name), SPAN(e->path), SPAN(e->body),
		BLOB(digest_span(&e->prev)), BLOB(digest_span(&e->hash)));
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
				   .body = sql_bytes(q, 7) };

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

int64_t chain_count(struct store *s, const char *type)
{
	return sql_int(s, "SELECT count(*) FROM entry WHERE type = ?",
		       TEXT(type));
}
