/*
 * lengthen STATE_DIR VERSIONS SPARED: appends so many versions to a benchmark's
 * store, much faster than they could be recorded. Each is a skill's
 * latest, with new content, a new line map and an attribution to a new page.
 * The first SPARED skills get none. The last of each gets its search filter.
 */
#include <unistd.h>

#include "agent/search/file_search.h"
#include "agent/store/attribution.h"
#include "agent/store/blob.h"
#include "agent/store/file_filter.h"
#include "agent/store/sql.h"
#include "agent/store/version.h"
#include "scanner/base/error.h"

#define IN_A_COMMIT 100000

struct model {
	struct version version;
	struct version_files state;
	struct attribution attribution;
	struct buf text;
};

static void model_load(struct model *m, struct store *s)
{
	const struct version *v = &m->version;

	attribution_get(s, v->skill, v->number, &m->attribution);
	if (version_read_files(s, v, &m->state) < 0 ||
	    !m->attribution.sources.n ||
	    blob_get(s, &m->state.tree.v[0].hash, &m->text) < 0)
		die("'%s' cannot serve as a model", v->name);
}

static void model_release(struct model *m)
{
	version_release(&m->version);
	version_files_release(&m->state);
	attribution_release(&m->attribution);
	buf_release(&m->text);
}

static struct digest store_bytes(struct store *s, struct buf *bytes)
{
	struct digest hash = blob_add(s, buf_span(bytes));

	buf_release(bytes);
	return hash;
}

static void append(struct store *s, struct model *m)
{
	struct version *v = &m->version;
	struct tree_file *file = &m->state.tree.v[0];
	struct cited *page = &m->attribution.sources.v[0];
	long long number = ++v->number;
	struct buf bytes = { 0 };

	buf_add(&bytes, span_trim(buf_span(&m->text)));
	buf_addf(&bytes, " %lld\n", number);
	file->size = (int64_t)bytes.n;
	file->hash = store_bytes(s, &bytes);
	tree_encode(&m->state.tree, &bytes);
	v->tree = store_bytes(s, &bytes);
	m->state.map.v[0].written = v->written = v->seq;
	linemap_encode(&m->state.map, &bytes);
	v->lines = store_bytes(s, &bytes);
	v->change = CHANGE_MODIFIED;
	version_append(s, v);
	free(page->locator);
	page->locator =
		xformat("https://docs.example/%s/%lld", v->name, number);
	attribution_put(s, v->skill, v->number, &m->attribution);
}

static void put_filter(void *store, const struct digest *hash,
		       struct span filter)
{
	file_filter_put(store, hash, filter);
}

static int lengthen(struct store *s, int64_t versions, int64_t spared)
{
	VEC(struct model) models = { 0 };
	struct model next = { 0 };

	while (version_latest(s, ++spared, &next.version))
		PUSH(models, next);
	if (!models.n)
		return error_invalid("there is no skill to lengthen");
	EACH (m, models)
		model_load(m, s);
	store_begin(s);
	for (int64_t i = 0; i < versions && !store_failed(s); i++) {
		append(s, &models.v[(size_t)i % models.n]);
		if (i % IN_A_COMMIT == IN_A_COMMIT - 1 && store_commit(s) == 0)
			store_begin(s);
	}
	EACH (m, models) {
		file_search_prepare(s, m->version.seq, true, put_filter, s);
		model_release(m);
	}
	free(models.v);
	return store_commit(s);
}

int main(int argc, char **argv)
{
	int64_t versions, spared;
	struct store *s;
	int lock, rc;

	if (argc != 4 || !span_number(span_of(argv[2]), &versions) ||
	    !span_number(span_of(argv[3]), &spared))
		die("usage: lengthen STATE_DIR VERSIONS SPARED");
	lock = store_lock(argv[1]);
	if (lock < 0 || !(s = store_open_writer(argv[1])))
		die("cannot write to the store in '%s'", argv[1]);
	sql_script(s, "PRAGMA cache_size = -400000");
	rc = lengthen(s, versions, spared);
	store_close(s);
	close(lock);
	return rc < 0;
}
