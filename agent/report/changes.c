/* The rules about what a version did, for as long as that still stands. */
#include "agent/report/judge.h"

/* A file that loses fewer lines is no finding, however short it was. */
#define DELETED_MIN 10

/* The lines of the judged version that one version wrote. */
struct survivors {
	size_t file, line; /* of the first */
	size_t count;
};

static size_t lines_of(const struct version_view *view, const char *path)
{
	const struct tree_file *f = tree_find(&view->files.tree, path);

	return f ? file_map_lines(&view->files.map.v[f - view->files.tree.v])
		 : 0;
}

/*
 * Takes over a finding that has its file and its detail. The id is made of the
 * item's files after the change, so that copies share it.
 */
static void add_change(struct judge *j, const struct rule *r,
		       const struct version *v, struct finding f)
{
	const struct version_view *view = judge_view(j, v->number);
	const char *subject = r->deleted ? f.file : "";
	char *former = xformat("%lld %s", (long long)v->number, subject);
	struct buf name = { 0 };
	struct digest hash;

	buf_addf(&name, "%s\n%s\n", r->name, subject);
	buf_add(&name, digest_span(&v->tree));
	hash = digest_of(buf_span(&name));
	memcpy(f.id, digest_hex(&hash).s, sizeof(f.id) - 1);
	f.rule = r;
	f.level = r->level;
	f.written = v->number;
	provenance_init(&f.from, &j->lineage, &j->out->cache->shipments, view,
			NULL, &(struct strings){ 0 });
	judge_add(j, &f, view, span_of(former));
	buf_release(&name);
	free(former);
}

/* Lines that have gone to another file, as in a rename, are not lost. */
static size_t count_moved(const struct version_view *before, size_t file,
			  const struct version_view *after)
{
	const char *path = before->files.tree.v[file].path;
	struct line_id at = { before->version.number, file, 0 };
	size_t lines = lines_of(before, path), moved = 0;
	struct table had = { 0 };

	for (; at.line < lines; at.line++) {
		struct line_id born =
			linemap_first_written(&before->files.map, at);

		table_add(&had, KEY(born));
	}
	for (size_t i = 0; i < after->files.map.n; i++) {
		if (str_eq(after->files.tree.v[i].path, path))
			continue;
		EACH (run, after->files.map.v[i]) {
			at = run->from;
			for (size_t k = 0;
			     run->change != LINE_NEW && k < run->count;
			     k++, at.line++)
				moved += table_get(&had, KEY(at)) != NULL;
		}
	}
	table_release(&had, NULL);
	return moved;
}

static bool lost_enough(const struct rule *r, size_t had, size_t left)
{
	return had >= left + DELETED_MIN &&
	       (had - left) * 100 >= had * (size_t)r->deleted;
}

static void judge_deletions(struct judge *j, const struct rule *r,
			    const struct version *v)
{
	const struct version_view *before = judge_view(j, v->previous);
	const struct version_view *after = judge_view(j, v->number);

	for (size_t i = 0; i < before->files.tree.n && !judge_is_late(j); i++) {
		const char *path = before->files.tree.v[i].path;
		size_t had = lines_of(before, path),
		       left = lines_of(after, path);

		if (judge_covers(j, r, path) && lost_enough(r, had, left) &&
		    lost_enough(r, had, lines_of(j->view, path)) &&
		    lost_enough(r, had, left + count_moved(before, i, after)))
			add_change(j, r, v,
				   (struct finding){
					   .file = xstrdup(path),
					   .detail = xformat(
						   "cut from %zu lines to %zu "
						   "in version %lld",
						   had, left,
						   (long long)v->number) });
	}
}

/* Returns an array indexed by version, which the caller frees. */
static struct survivors *find_surviving(const struct judge *j,
					const struct rule *r)
{
	int64_t newest = j->skill->number;
	struct survivors *all = xcalloc((size_t)newest + 1, sizeof(*all));
	const struct version_files *s = &j->view->files;

	for (size_t i = 0; i < s->map.n; i++) {
		if (!judge_covers(j, r, s->tree.v[i].path))
			continue;
		EACH (run, s->map.v[i]) {
			int64_t n = run->change == LINE_KEPT ? run->from.version
							     : newest;
			struct survivors *it =
				&all[n > 0 && n <= newest ? n : 0];

			if (!it->count)
				*it = (struct survivors){ i, run->first, 0 };
			it->count += run->count;
		}
	}
	return all;
}

static void judge_writing(struct judge *j, const struct rule *r,
			  const struct version *v, const struct survivors *left)
{
	const char *file = v->files.n ? v->files.v[0] : version_main(v);
	struct finding f = { .line = left->count ? left->line + 1 : 0 };

	if (left->count)
		file = j->view->files.tree.v[left->file].path;
	else if (!judge_covers(j, r, file))
		return;
	f.file = xstrdup(file);
	f.detail = xformat("%s in version %lld, +%lld -%lld",
			   version_change_name(v), (long long)v->number,
			   (long long)v->added, (long long)v->removed);
	add_change(j, r, v, f);
}

/* Applies a rule about changes to each version whose change still stands. */
static void judge_history(struct judge *j, const struct rule *r,
			  const struct versions *history)
{
	struct survivors *surviving = find_surviving(j, r);
	bool newest = true;

	EACH (v, *history) {
		bool stands;

		if (v->change == CHANGE_FOUND || v->change == CHANGE_REMOVED ||
		    v->checkout || !v->changed || v->number < 1 ||
		    judge_is_late(j))
			continue;
		/* A change that left no lines stands until the next one. */
		stands = r->deleted ? v->previous && v->removed >= DELETED_MIN
				    : newest || surviving[v->number].count;
		newest = false;
		if (!stands || !judge_writer_fits(j, r, v))
			continue;
		if (r->deleted)
			judge_deletions(j, r, v);
		else
			judge_writing(j, r, v, &surviving[v->number]);
	}
	free(surviving);
}

void judge_changes(struct judge *j)
{
	struct versions history = { 0 };

	EACH (r, j->out->book->rules) {
		if (rule_is_about_lines(r) ||
		    !rule_covers_kind(r, j->skill->kind) ||
		    (r->quiet == QUIET_ALWAYS && !j->out->quiet_rules))
			continue;
		if (!history.n)
			versions_list(j->out->store, j->skill, INT64_MIN,
				      INT64_MAX, &history);
		judge_history(j, r, &history);
	}
	versions_release(&history);
}
