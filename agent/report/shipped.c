#include "agent/report/shipped.h"

#include <unistd.h>

#include "agent/pack/arrival.h"
#include "agent/pack/update.h"
#include "agent/report/plugin_notes.h"
#include "agent/store/blob.h"
#include "agent/store/commit.h"
#include "agent/store/copy.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/git/head_log.h"

#define OLD_FILE_MAX (16 * MIB)

struct install_history {
	struct packs revisions;
	struct buf head_log; /* of a repository */
};

void shipments_init(struct shipments *all, struct store *s)
{
	*all = (struct shipments){ .store = s };
}

static void history_free(void *value)
{
	struct install_history *h = value;

	packs_release(&h->revisions);
	buf_release(&h->head_log);
	free(h);
}

void shipments_release(struct shipments *all)
{
	tenures_release(&all->tenures);
	packs_release(&all->installed);
	table_release(&all->installs, history_free);
	map_release(&all->answers);
}

static const struct install_history *history_of(struct shipments *all,
						const struct pack *p)
{
	struct install_history *h = table_get(&all->installs, KEY(p->install));

	if (h)
		return h;
	h = xcalloc(1, sizeof(*h));
	pack_revisions(all->store, p->install, &h->revisions);
	if (!p->record && p->folder)
		head_log_read(&h->head_log, p->folder);
	table_put(&all->installs, KEY(p->install), h);
	return h;
}

/* The history of the pack that the version belongs to, or NULL. */
static const struct install_history *history_around(struct shipments *all,
						    const struct version *v)
{
	const struct pack *p;

	if (!all->read) {
		tenures_get(all->store, &all->tenures);
		packs_latest(all->store, &all->installed);
	}
	all->read = true;
	p = pack_of(&all->tenures, v->skill, v->number);
	return p ? history_of(all, p) : NULL;
}

static bool has_lines(struct span text, const struct strings *lines)
{
	EACH (wanted, *lines) {
		struct span rest = text, line;
		bool has = false;

		if (!span_has(text, *wanted))
			return false;
		while (!has && span_cut(&rest, '\n', &line))
			has = span_is(span_trim(line), *wanted);
		if (!has)
			return false;
	}
	return true;
}

static bool member_has(struct store *s, const struct pack_member *m,
		       const struct strings *lines)
{
	struct version v = { 0 };
	struct tree tree = { 0 };
	struct buf bytes = { 0 };
	bool has = false;

	if (member_version(s, m, &v))
		arrival_tree(s, &v, &tree);
	EACH (f, tree)
		has = has ||
		      (tree_has_content(f) && !blob_read(s, &f->hash, &bytes) &&
		       has_lines(buf_span(&bytes), lines));
	buf_release(&bytes);
	tree_release(&tree);
	version_release(&v);
	return has;
}

/* The member at `likely` is tried first, as it mostly settles the matter. */
static bool revision_has(struct shipments *all, const struct pack *p,
			 const char *likely, const struct strings *lines)
{
	const struct pack_member *first = pack_member_at(p, likely);
	uint64_t key = hash_bytes(KEY(p->seq));
	bool has;

	EACH (line, *lines)
		key = (key * 31 + hash_bytes(span_of(*line))) | 1;
	if (map_get(&all->answers, key))
		return map_get(&all->answers, key) > 1;
	has = first && member_has(all->store, first, lines);
	EACH (m, p->members)
		has = has || (m != first && member_has(all->store, m, lines));
	*map_at(&all->answers, key) = 1 + has;
	return has;
}

/* A new skill may be recorded several times while it is being installed. */
static const struct pack *installing(const struct packs *revisions,
				     const struct version *v)
{
	bool had = false;

	EACH (p, *revisions) {
		const struct pack_member *m = pack_member_of(p, v->skill);

		if (m && m->version >= v->number)
			return m->version == v->number ||
					       (!had && m->first <= v->number)
				       ? p
				       : NULL;
		had = m;
	}
	return NULL;
}

static bool was_made_here(struct store *s, const struct install_history *h,
			  const struct pack *p, const struct version *v)
{
	struct commit c;
	const char *id = commit_get(s, v, &c) ? c.id : p->revision;
	bool made = id && head_log_made(buf_span(&h->head_log), id);

	commit_release(&c);
	return made;
}

struct shipment shipment_of(struct shipments *all, const struct version *v,
			    const struct strings *lines)
{
	const struct install_history *h = history_around(all, v);
	const struct pack *p = h ? installing(&h->revisions, v) : NULL, *first;
	const struct pack_member *m;

	if (!p || was_made_here(all->store, h, p, v))
		return (struct shipment){ 0 };
	first = h->revisions.v;
	m = pack_member_of(p, v->skill);
	/* A lock file gains a revision when one more skill is installed. */
	if (p > first && !p->folder && !pack_member_at(p - 1, m->path))
		return (struct shipment){ p, false };
	/* A repository gains one when a skill is put into its work tree. */
	if (p > first && !p->record && m->altered &&
	    str_eq(p->revision, p[-1].revision))
		return (struct shipment){ 0 };
	while (p > first && lines->n &&
	       revision_has(all, p - 1, m->path, lines))
		p--;
	return (struct shipment){
		p, p > first &&
			   (p->record || !str_eq(p->revision, first->revision))
	};
}

/* Returns 1 or 0, or -1 if nothing is left to tell by. */
static int plugin_had(struct store *s, const struct pack *before,
		      const struct pack *now, const struct plugin_hit *hit)
{
	struct buf text = { 0 };
	char *path;
	bool had;

	if (!before->folder)
		return -1;
	if (!hit->lines.n || str_eq(before->folder, now->folder) ||
	    access(before->folder, F_OK) < 0)
		return plugin_notes_have(s, before, hit->id);
	path = path_join(before->folder, hit->file);
	had = file_read(path, &text, OLD_FILE_MAX) == 0 &&
	      has_lines(buf_span(&text), &hit->lines);
	buf_release(&text);
	free(path);
	return had;
}

struct shipment shipment_of_file(struct shipments *all, const struct pack *p,
				 const struct plugin_hit *hit)
{
	const struct packs *list = &history_of(all, p)->revisions;
	size_t n = list->n;
	int had = 1;

	if (!n)
		return (struct shipment){ 0 };
	while (n > 1 &&
	       (had = plugin_had(all->store, &list->v[n - 2], p, hit)) > 0)
		n--;
	return (struct shipment){ &list->v[n - 1], had == 0 };
}

/* A folder that came after the latest revision may be that of the next. */
bool shipments_left_behind(struct shipments *all, const struct version *v)
{
	const struct install_history *h;
	const struct pack *now;
	bool served = false;

	if (!copy_is_in_plugin(all->store, v->skill) ||
	    !(h = history_around(all, v)) || !h->revisions.n)
		return false;
	now = &h->revisions.v[h->revisions.n - 1];
	if (!now->record || !now->folder || path_below(v->path, now->folder))
		return false;
	/* Another project may have the plugin at that very version. */
	EACH (p, all->installed)
		if (pack_member_of(p, v->skill))
			return false;
	EACH (p, h->revisions)
		served = served || pack_member_of(p, v->skill);
	return served || v->seq < now->seq;
}
