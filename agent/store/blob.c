#include "agent/store/blob.h"

#include <zstd.h>

#include "agent/store/erase.h"
#include "agent/store/overlay.h"
#include "agent/store/sql.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"

#define ZSTD_LEVEL 3

/* Above the largest tree and line map that a skill within the limits has. */
#define UNPACKED_MAX (512 * MIB)

/* Replaces `out`. False unless the bytes unpack to content with this hash. */
static bool unpack(struct store *s, struct span packed,
		   const struct digest *hash, struct buf *out)
{
	unsigned long long size = ZSTD_getFrameContentSize(packed.p, packed.n);
	struct digest actual;

	if (!s->unpacker && !(s->unpacker = ZSTD_createDCtx()))
		die("out of memory");
	buf_resize(out, 0);
	if (size > UNPACKED_MAX ||
	    ZSTD_decompressDCtx(s->unpacker, buf_room(out, size), size,
				packed.p, packed.n) != size)
		return false;
	buf_resize(out, size);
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
	q = sql_query(s, "SELECT data FROM blob WHERE hash = ?",
		      BLOB(digest_span(hash)));
	if (!sql_row(s, q))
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

void blob_put(struct store *s, const struct digest *hash, struct span content)
{
	size_t room = ZSTD_compressBound(content.n), n;
	struct buf packed = { 0 };
	enum blob_fault fault = blob_read(s, hash, &packed);

	if (fault && fault != BLOB_FORGOTTEN) {
		if (!s->packer && !(s->packer = ZSTD_createCCtx()))
			die("out of memory");
		n = ZSTD_compressCCtx(s->packer, buf_room(&packed, room), room,
				      content.p, content.n, ZSTD_LEVEL);
		if (ZSTD_isError(n))
			die("cannot compress: %s", ZSTD_getErrorName(n));
		buf_resize(&packed, n);
		sql_run(s, "REPLACE INTO blob VALUES (?, ?)",
			BLOB(digest_span(hash)), BLOB(buf_span(&packed)));
	}
	buf_release(&packed);
}

struct digest blob_add(struct store *s, struct span content)
{
	struct digest hash = digest_of(content);

	blob_put(s, &hash, content);
	return hash;
}

int blob_load(void *store, const struct digest *hash, struct buf *out)
{
	return blob_get(store, hash, out);
}
