#include "agent/store/screen_rows.h"

#include <unistd.h>

#include "agent/store/blob.h"
#include "agent/store/blob_refs.h"
#include "agent/store/copy.h"
#include "agent/store/revocation.h"
#include "agent/store/sql.h"
#include "agent/store/taint.h"

#define META_STAMP "screen"
#define META_ROWS "screen rows"

int64_t screen_rows_stamp(struct store *s)
{
	return store_get(s, META_STAMP);
}

bool screen_rows_each(struct store *s, screen_row_fn *fn, void *context)
{
	sqlite3_stmt *q =
		sql_query(s, "SELECT revocation, data FROM screen", NONE);
	int64_t count = 0;

	for (; sql_row(s, q); count++)
		fn(context, sql_number(q, 0), sql_bytes(q, 1));
	return count == store_get(s, META_ROWS) && !s->failed;
}

bool screen_rows_put(struct store *s, int64_t revocation, struct span data)
{
	if (sql_int(s, "SELECT 1 FROM screen WHERE revocation = ? AND data = ?",
		    INT(revocation), BLOB(data)))
		return false;
	sql_run(s, "REPLACE INTO screen VALUES (?, ?)", INT(revocation),
		BLOB(data));
	return true;
}

bool screen_rows_drop(struct store *s, int64_t revocation)
{
	sql_run(s, "DELETE FROM screen WHERE revocation = ?", INT(revocation));
	return sqlite3_changes(s->db);
}

void screen_rows_seal(struct store *s)
{
	int64_t stamp = 0;

	if (getentropy(&stamp, sizeof(stamp)) < 0)
		stamp = 0;
	store_set(s, META_STAMP, stamp);
	store_set(s, META_ROWS,
		  sql_int(s, "SELECT count(*) FROM screen", NONE));
}

void screen_rows_clear(struct store *s)
{
	sql_run(s, "DELETE FROM screen", NONE);
	if (screen_rows_stamp(s))
		store_set(s, META_STAMP, 0);
}

struct tainting {
	struct map *out, seen;
};

static bool add_tainting(void *context, const struct entry *e)
{
	struct taint t = taint_of_entry(e);
	struct tainting *c = context;

	if (t.revocation && entry_is_intact(e) &&
	    !(*map_at(&c->seen, (uint64_t)t.revocation))++ &&
	    !taint_is_clear(&t))
		*map_at(c->out, (uint64_t)t.revocation) = 1;
	return true;
}

void revocations_tainting(struct store *s, const struct version *v,
			  struct map *out)
{
	struct tainting c = { .out = out };

	chain_select(s, add_tainting, &c,
		     "WHERE type = 'taint' AND skill = ? AND "
		     "version <= ? ORDER BY version DESC, seq DESC",
		     INT(v->skill), INT(v->number));
	map_release(&c.seen);
}

static bool add_unchecked(void *out, const struct entry *e)
{
	struct taint t = taint_of_entry(e);

	if (t.unchecked && t.revocation)
		*map_at(out, (uint64_t)t.revocation) = 1;
	return true;
}

void revocations_unchecked(struct store *s, struct map *out)
{
	chain_select(s, add_unchecked, out,
		     "WHERE type = 'taint' AND instr(body, '\"unchecked\"')",
		     NONE);
}

struct soundness {
	struct store *store;
	struct buf content;
	bool sound;
};

static bool check_blob(void *context, const struct blob_ref *blob)
{
	struct soundness *c = context;
	enum blob_fault fault = blob_read(c->store, &blob->hash, &c->content);

	return fault == BLOB_SOUND || fault == BLOB_FORGOTTEN;
}

static bool check_entry(void *context, const struct entry *e)
{
	struct soundness *c = context;

	c->sound = c->sound && entry_is_intact(e) &&
		   blob_refs_of(c->store, e, check_blob, c);
	return c->sound;
}

bool revocations_are_sound(struct store *s)
{
	struct soundness c = { .store = s, .sound = true };

	chain_each_newest(s, ENTRY_REVOCATION, check_entry, &c);
	chain_each_newest(s, ENTRY_REVOKED_TEXT, check_entry, &c);
	buf_release(&c.content);
	return c.sound;
}

int64_t copies_count(struct store *s, int64_t skill)
{
	return sql_int(s, "SELECT count(*) FROM copy WHERE item = ?",
		       INT(copy_item(s, skill)));
}
