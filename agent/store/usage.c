#include "agent/store/usage.h"

#include <fts.h>
#include <sys/stat.h>

#include "agent/store/blob_refs.h"
#include "agent/store/sql.h"

/* Takes no descriptor of a file, which would drop SQLite's locks on it. */
static void add_files(struct usage *u, char *dir)
{
	char *roots[] = { dir, NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
			     NULL);
	int64_t *part = &u->record;
	const FTSENT *f;

	while (walk && (f = fts_read(walk))) {
		if (f->fts_level == 1)
			part = str_eq(f->fts_name, "quarantine")
				       ? &u->quarantine
			       : str_eq(f->fts_name, "runtime") ? &u->runtime
								: &u->record;
		if (f->fts_info != FTS_F)
			continue;
		*part += f->fts_statp->st_size;
		u->total += f->fts_statp->st_size;
	}
	if (walk)
		fts_close(walk);
}

struct usage usage_measure(struct store *s)
{
	struct usage u = {
		.content =
			sql_int(s, "SELECT sum(length(data)) FROM blob", NONE),
		.fingerprints =
			store_get(s, META_FINGERPRINT_BYTES) +
			sql_int(s, "SELECT sum(length(print)) FROM added",
				NONE),
		.free = sql_int(s, "PRAGMA freelist_count", NONE) *
			sql_int(s, "PRAGMA page_size", NONE),
	};

	add_files(&u, s->dir);
	u.record = MAX(0, u.record - u.content - u.fingerprints - u.free);
	return u;
}

struct count {
	struct store *store;
	struct map blobs, places; /* of skills in the list, counted from 1 */
	struct skill_usages *out;
};

static bool count_blob(void *context, const struct blob_ref *blob)
{
	struct count *c = context;
	uint64_t *place;

	if (!blob->version ||
	    (*map_at(&c->blobs, (uint64_t)digest_short(&blob->hash) | 1))++)
		return true;
	place = map_at(&c->places, (uint64_t)blob->version->skill);
	if (!c->out->n || !*place) {
		PUSH(*c->out, (struct skill_usage){ blob->version->skill, 0 });
		*place = c->out->n;
	}
	c->out->v[*place - 1].bytes += sql_int(
		c->store, "SELECT length(data) FROM blob WHERE hash = ?",
		BLOB(digest_span(&blob->hash)));
	return true;
}

static int largest_first(const void *pa, const void *pb)
{
	const struct skill_usage *a = pa, *b = pb;

	return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes)
				    : COMPARE(a->skill, b->skill);
}

void usage_by_skill(struct store *s, struct skill_usages *out)
{
	struct count c = { .store = s, .out = out };

	blob_refs_each(s, count_blob, &c);
	SORT(*out, largest_first);
	map_release(&c.blobs);
	map_release(&c.places);
}
