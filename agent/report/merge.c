/* Makes one finding of all that have the same id, and puts them in order. */
#include "agent/report/findings.h"

/* Git is asked for the commits of this many findings. */
#define BLAMES_MAX 16

static int by_gravity(const struct finding *a, const struct finding *b)
{
	if (a->level != b->level)
		return COMPARE(a->level, b->level);
	return COMPARE(a->quiet, b->quiet);
}

/* A provenance that names a source says the most. */
static bool is_worse(const struct finding *a, const struct finding *b)
{
	if (by_gravity(a, b))
		return by_gravity(a, b) < 0;
	if (!a->from.origin.locator != !b->from.origin.locator)
		return a->from.origin.locator;
	return a->from.arrival < b->from.arrival;
}

/* The lower, the sooner an agent reads the file. */
static int file_rank(const struct finding *f)
{
	const char *extension = strrchr(f->file, '.');

	if (str_eq(f->file, version_main(f->skill)))
		return 0;
	return extension && str_in(extension, ".tmpl .template .tpl .j2 .in")
		       ? 2
		       : 1;
}

static int by_place(const struct finding *a, const struct finding *b)
{
	int order = strcmp(a->skill->name, b->skill->name);

	if (!order)
		order = strcmp(a->skill->path, b->skill->path);
	if (!order)
		order = strcmp(a->file, b->file);
	return order ? order : COMPARE(a->line, b->line);
}

/* Within an id, the copy that matters most comes first. */
static int by_id(const void *pa, const void *pb)
{
	const struct finding *a = pa, *b = pb;

	if (strcmp(a->id, b->id) != 0)
		return strcmp(a->id, b->id);
	if (a->stale != b->stale)
		return COMPARE(a->stale, b->stale);
	if (a->quiet != b->quiet)
		return COMPARE(a->quiet, b->quiet);
	if (file_rank(a) != file_rank(b))
		return COMPARE(file_rank(a), file_rank(b));
	if (a->level != b->level)
		return COMPARE(a->level, b->level);
	if (!a->skill->git_dir != !b->skill->git_dir)
		return COMPARE(!b->skill->git_dir, !a->skill->git_dir);
	return by_place(a, b);
}

/* What was found has no age: it is the look that has a time. */
static int64_t age_key(const struct finding *f)
{
	return f->from.arrival == ARRIVAL_FOUND ? 0 : f->from.time;
}

/* The rules that provenance can raise are those about what a line does. */
static int worst_first(const void *pa, const void *pb)
{
	const struct finding *a = pa, *b = pb;

	if (by_gravity(a, b))
		return by_gravity(a, b);
	if (!a->rule->raise != !b->rule->raise)
		return COMPARE(!a->rule->raise, !b->rule->raise);
	if (a->rule != b->rule)
		return COMPARE(a->rule, b->rule);
	if (age_key(a) != age_key(b))
		return COMPARE(age_key(b), age_key(a));
	return by_place(a, b) ? by_place(a, b) : strcmp(a->id, b->id);
}

static bool came_by_git(const struct finding *f)
{
	return !f->quiet && !f->acknowledgement && f->line &&
	       f->from.commit.id &&
	       (f->from.arrival == ARRIVAL_COMMIT ||
		f->from.arrival == ARRIVAL_UPDATE);
}

/* Merges `n` findings into the first, and releases the others. */
static void merge(struct store *s, struct finding *first, size_t n,
		  size_t *blames)
{
	struct finding *worst = first;
	struct provenance own;

	for (struct finding *f = first; f < first + n; f++) {
		PUSH(first->copies,
		     (struct finding_copy){ f->skill, xstrdup(f->file), f->line,
					    f->stale });
		if (is_worse(f, worst))
			worst = f;
		if (!first->acknowledgement)
			first->acknowledgement = f->acknowledgement;
		if (f != first)
			EACH (id, f->former_ids)
				strings_add_once(&first->former_ids, *id);
	}
	if (came_by_git(worst) && ++*blames <= BLAMES_MAX)
		provenance_blame(&worst->from, s, worst->skill, worst->file,
				 worst->line);
	first->level = worst->level;
	own = first->from;
	first->from = worst->from;
	worst->from = own;
	for (size_t i = 1; i < n; i++)
		finding_release(&first[i]);
}

void findings_merge(struct findings *f)
{
	size_t n = 0, blames = 0;

	SORT(f->list, by_id);
	for (size_t i = 0, end = 0; i < f->list.n; i = end) {
		while (end < f->list.n &&
		       str_eq(f->list.v[end].id, f->list.v[i].id))
			end++;
		merge(f->store, &f->list.v[i], end - i, &blames);
		f->list.v[n++] = f->list.v[i];
	}
	f->list.n = n;
	SORT(f->list, worst_first);
}
