/* The rules about what a version did, for as long as that still stands. */
#include "agent/report/judge.h"
#include "scanner/base/path.h"

/* A file that loses fewer lines has not been gutted, however short it was. */
#define DELETED_MIN 10

/* The lines of the judged version that one version wrote. */
struct remains {
	size_t file, line; /* of the first */
	size_t count;
};

static size_t lines_of(const struct version_view *p, const char *path)
{
	const struct tree_file *f = tree_find(&p->state.tree, path);

	return f ? file_map_lines(&p->state.map.v[f - p->state.tree.v]) : 0;
}

static struct finding *add(struct judge *j, const struct rule *r,
			   const struct version *v, const char *file,
			   const char *subject)
{
	char *what = xformat("%lld %s", (long long)v->number, subject);
	struct finding *f =
		judge_add(j, r, judge_page(j, v->number), file, span_of(what));

	free(what);
	return f;
}

/* Lines that have gone to another file, as in a rename, are not lost. */
static size_t count_moved(const struct version_view *before, size_t file,
			  const struct version_view *after)
{
	const char *path = before->state.tree.v[file].path;
	struct line_id at = { before->version.number, file, 0 };
	size_t lines = lines_of(before, path), moved = 0;
	struct table had = { 0 };

	for (; at.line < lines; at.line++) {
		struct line_id born =
			linemap_first_written(&before->state.map, at);

		table_add(&had, KEY(born));
	}
	for (size_t i = 0; i < after->state.map.n; i++) {
		if (str_eq(after->state.tree.v[i].path, path))
			continue;
		EACH (run, after->state.map.v[i]) {
			at = run->from;
			for (size_t k = 0;
			     run->birth != BIRTH_NEW && k < run->count;
			     k++, at.line++)
				moved += table_get(&had, KEY(at)) != NULL;
		}
	}
	table_release(&had, NULL);
	return moved;
}

static bool is_gutted(const struct rule *r, size_t had, size_t left)
{
	return had >= left + DELETED_MIN &&
	       (had - left) * 100 >= had * (size_t)r->deleted;
}

static void judge_deletions(struct judge *j, const struct rule *r,
			    const struct version *v)
{
	const struct version_view *before = judge_page(j, v->number - 1);
	const struct version_view *after = judge_page(j, v->number);

	for (size_t i = 0; i < before->state.tree.n && !judge_is_late(j); i++) {
		const char *path = before->state.tree.v[i].path;
		size_t had = lines_of(before, path),
		       left = lines_of(after, path);

		if (rule_covers_file(r, j->skill->route, path) &&
		    is_gutted(r, had, left) &&
		    is_gutted(r, had, lines_of(j->page, path)) &&
		    is_gutted(r, had, left + count_moved(before, i, after)))
			add(j, r, v, path, path)->detail =
				xformat("cut from %zu lines to %zu in version "
					"%lld",
					had, left, (long long)v->number);
	}
}

/* Returns an array, by version. */
static struct remains *find_remains(const struct judge *j, const struct rule *r)
{
	int64_t newest = j->skill->number;
	struct remains *all = xcalloc((size_t)newest + 1, sizeof(*all));
	const struct version_files *s = &j->page->state;

	for (size_t i = 0; i < s->map.n; i++) {
		if (!rule_covers_file(r, j->skill->route, s->tree.v[i].path))
			continue;
		EACH (run, s->map.v[i]) {
			int64_t n = run->birth == BIRTH_KEPT ? run->from.version
							     : newest;
			struct remains *it = &all[n > 0 && n <= newest ? n : 0];

			if (!it->count)
				*it = (struct remains){ i, run->first, 0 };
			it->count += run->count;
		}
	}
	return all;
}

static void judge_writing(struct judge *j, const struct rule *r,
			  const struct version *v, const struct remains *left)
{
	const char *file = v->files.n ? v->files.v[0] : SKILL_FILE;
	struct finding *f;

	if (left->count)
		file = j->page->state.tree.v[left->file].path;
	else if (!rule_covers_file(r, j->skill->route, file))
		return;
	f = add(j, r, v, file, "");
	f->line = left->count ? left->line + 1 : 0;
	f->detail = xformat("%s in version %lld, +%lld -%lld",
			    change_name(v->change), (long long)v->number,
			    (long long)v->added, (long long)v->removed);
}

static bool changed_files(const struct version *v)
{
	return v->change != CHANGE_FOUND && v->change != CHANGE_REMOVED &&
	       v->changed;
}

static void judge_history(struct judge *j, const struct rule *r,
			  const struct versions *history)
{
	struct remains *remains = find_remains(j, r);
	bool newest = true;

	EACH (v, *history) {
		bool stands;
		struct writer w;

		if (!changed_files(v) || v->number < 1 || judge_is_late(j))
			continue;
		/* A change that left no lines stands until the next one. */
		stands = r->deleted ? v->removed >= DELETED_MIN
				    : newest || remains[v->number].count;
		newest = false;
		if (!stands || !judge_wants(j, v->number))
			continue;
		attribution_writer(j->lineage.store, v->skill, v->number, &w);
		if (writer_fits(r, &w) && r->deleted)
			judge_deletions(j, r, v);
		else if (writer_fits(r, &w))
			judge_writing(j, r, v, &remains[v->number]);
		writer_release(&w);
	}
	free(remains);
}

void judge_changes(struct judge *j)
{
	struct versions history = { 0 };

	versions_list(j->lineage.store, j->skill, INT64_MIN, INT64_MAX,
		      &history);
	EACH (r, j->out->book->rules)
		if (!rule_is_about_lines(r))
			judge_history(j, r, &history);
	versions_release(&history);
}
