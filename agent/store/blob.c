#include "agent/store/blob.h"

#include "agent/store/blob_data.h"
#include "agent/store/erase.h"
#include "agent/store/overlay.h"
#include "agent/store/sql.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"

/* A chain has at most eight deltas. This stops one that damage made a loop. */
#define DEPTH_MAX 32

/* A delta is lost with its base, so it must save half, and this many bytes. */
#define SAVING_LEAST 512

/* Returns a statement whose row has the data, or NULL. */
static sqlite3_stmt *find(struct store *s, const struct digest *hash)
{
	sqlite3_stmt *q = sql_query(s, "SELECT data FROM blob WHERE hash = ?",
				    BLOB(digest_span(hash)));

	return sql_row(s, q) ? q : NULL;
}

/* Bases are not hashed: a fault that matters shows in the result's hash. */
static bool expand(struct store *s, struct span data, int depth,
		   struct buf *out)
{
	struct delta_header header;
	struct buf base = { 0 };
	bool ok = true;

	if (delta_header_cut(&data, &header)) {
		sqlite3_stmt *q =
			depth < DEPTH_MAX ? find(s, &header.base) : NULL;

		ok = q && expand(s, sql_bytes(q, 0), depth + 1, &base);
		sql_stop(q);
	}
	ok = ok && blob_data_unpack(s, data, buf_span(&base), out);
	buf_release(&base);
	return ok;
}

/* Replaces `out`. False unless the data unpack to content with this hash. */
static bool unpack(struct store *s, struct span data, const struct digest *hash,
		   struct buf *out)
{
	struct digest actual;

	if (!expand(s, data, 0, out))
		return false;
	actual = digest_of(buf_span(out));
	return digest_eq(&actual, hash);
}

void blobs_check(struct store *s, blob_fn *fn, void *context)
{
	sqlite3_stmt *q = sql_query(s, "SELECT hash, data FROM blob", NONE);
	struct buf content = { 0 };

	while (sql_row(s, q)) {
		struct digest hash = { 0 };
		bool sound = digest_from_bytes(sql_bytes(q, 0), &hash) &&
			     unpack(s, sql_bytes(q, 1), &hash, &content);

		fn(context, &hash, sound);
	}
	buf_release(&content);
}

bool blob_exists(struct store *s, const struct digest *hash)
{
	return sql_int(s, "SELECT 1 FROM blob WHERE hash = ?",
		       BLOB(digest_span(hash)));
}

const char *blob_fault_name(enum blob_fault fault)
{
	static const char *const names[] = { "sound", "missing", "damaged",
					     "forgotten" };

	return names[fault];
}

enum blob_fault blob_read(struct store *s, const struct digest *hash,
			  struct buf *out)
{
	const struct buf *overlaid =
		s->overlay ? table_get(&s->overlay->blobs, digest_span(hash))
			   : NULL;
	sqlite3_stmt *q;
	bool sound;

	buf_resize(out, 0);
	if (overlaid) {
		buf_add(out, buf_span(overlaid));
		return BLOB_SOUND;
	}
	if (!(q = find(s, hash)))
		return tombstone_time(s, hash) ? BLOB_FORGOTTEN : BLOB_MISSING;
	sound = unpack(s, sql_bytes(q, 0), hash, out);
	sql_stop(q);
	if (sound)
		return BLOB_SOUND;
	buf_resize(out, 0);
	return BLOB_DAMAGED;
}

int blob_get(struct store *s, const struct digest *hash, struct buf *out)
{
	enum blob_fault fault = blob_read(s, hash, out);

	if (!fault || s->failed)
		return fault ? -1 : 0;
	if (fault == BLOB_FORGOTTEN)
		return error_invalid(
			"stored content %.12s was forgotten on %s, by "
			"'skilltrail forget'",
			digest_hex(hash).s,
			clock_local(tombstone_time(s, hash), "%Y-%m-%d").s);
	return error_fault(
		"stored content %.12s is %s; run 'skilltrail verify'",
		digest_hex(hash).s, blob_fault_name(fault));
}

/* Sets zeros for a blob that is stored whole, or not at all. */
static struct delta_header header_of(struct store *s, const struct digest *hash)
{
	sqlite3_stmt *q = find(s, hash);
	struct span data = q ? sql_bytes(q, 0) : span_of("");
	struct delta_header header;

	delta_header_cut(&data, &header);
	sql_stop(q);
	return header;
}

/*
 * Skip deltas, as in Subversion: the base of generation N is the generation
 * that is N without its lowest set bit. So a chain has one delta for each set
 * bit. False when the generations have run out, and a new chain must start.
 */
static bool choose_base(struct store *s, const struct digest *earlier,
			struct delta_header *next)
{
	struct delta_header at = header_of(s, earlier);

	*next = (struct delta_header){ *earlier, (uint8_t)(at.generation + 1) };
	for (int depth = 0; next->generation && depth < DEPTH_MAX; depth++) {
		if (at.generation <=
		    (next->generation & (next->generation - 1)))
			return true;
		next->base = at.base;
		at = header_of(s, &next->base);
	}
	return false;
}

/* `earlier` may be NULL. */
static void write_blob(struct store *s, const struct digest *hash,
		       struct span content, const struct digest *earlier)
{
	struct buf whole = { 0 }, base = { 0 }, delta = { 0 };
	const struct buf *data = &whole;
	struct delta_header header;

	blob_data_pack(s, content, &whole);
	if (earlier && whole.n > SAVING_LEAST &&
	    content.n <= DELTA_CONTENT_MAX &&
	    choose_base(s, earlier, &header) &&
	    !blob_read(s, &header.base, &base) && base.n <= DELTA_CONTENT_MAX) {
		blob_data_pack_delta(s, content, &header, buf_span(&base),
				     &delta);
		if (delta.n + MAX(delta.n, SAVING_LEAST) <= whole.n)
			data = &delta;
	}
	sql_run(s, "REPLACE INTO blob VALUES (?, ?)", BLOB(digest_span(hash)),
		BLOB(buf_span(data)));
	buf_release(&whole);
	buf_release(&base);
	buf_release(&delta);
}

void blob_put(struct store *s, const struct digest *hash, struct span content,
	      const struct digest *earlier)
{
	struct buf stored = { 0 };
	enum blob_fault fault = blob_read(s, hash, &stored);

	buf_release(&stored);
	/* A repair is stored whole, since other blobs may rest on it. */
	if (fault && fault != BLOB_FORGOTTEN)
		write_blob(s, hash, content,
			   fault == BLOB_MISSING ? earlier : NULL);
}

struct digest blob_add(struct store *s, struct span content)
{
	return blob_add_after(s, content, NULL);
}

struct digest blob_add_after(struct store *s, struct span content,
			     const struct digest *earlier)
{
	struct digest hash = digest_of(content);

	blob_put(s, &hash, content, earlier);
	return hash;
}

/* Adds the blobs that are not in the set, but whose bases are. */
static void find_dependants(struct store *s, const struct table *set,
			    struct digests *out)
{
	sqlite3_stmt *q = sql_query(s, "SELECT hash, data FROM blob", NONE);

	while (sql_row(s, q)) {
		struct span data = sql_bytes(q, 1);
		struct delta_header header;
		struct digest hash;

		if (delta_header_cut(&data, &header) &&
		    table_get(set, digest_span(&header.base)) &&
		    !table_get(set, sql_bytes(q, 0)) &&
		    digest_from_bytes(sql_bytes(q, 0), &hash))
			PUSH(*out, hash);
	}
}

void blobs_detach(struct store *s, const struct digests *blobs)
{
	struct digests dependants = { 0 };
	struct table dropped = { 0 };
	struct buf content = { 0 };

	EACH (hash, *blobs)
		table_add(&dropped, digest_span(hash));
	if (blobs->n)
		find_dependants(s, &dropped, &dependants);
	EACH (hash, dependants)
		if (!blob_read(s, hash, &content))
			write_blob(s, hash, buf_span(&content), NULL);
	table_release(&dropped, NULL);
	buf_release(&content);
	free(dependants.v);
}

int blob_load(void *store, const struct digest *hash, struct buf *out)
{
	return blob_get(store, hash, out);
}
