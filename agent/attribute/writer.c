#include "agent/attribute/writer.h"

#include "agent/attribute/indirect_writes.h"
#include "agent/attribute/uses.h"
#include "scanner/match/match.h"

/* The percentage of a line in a call's text if it has been edited since. */
#define RESEMBLES 50

void authorship_release(struct authorship *a)
{
	call_writes_release(&a->call_writes);
	free(a->lines);
	free(a->pipes.v);
}

unsigned authorship_limits(const struct authorship *a, const struct delta *d)
{
	unsigned open = a->last ? 0 : LIMITS_OF_WRITER;

	for (size_t i = 0; a->limits && a->lines && i < d->lines.n; i++) {
		const struct call_write *c = a->lines[i].call_write;

		if (!delta_has_words(d, i))
			continue;
		if (!c)
			open = LIMITS_OF_WRITER;
		else if (!(c->flags &
			   (CALL_WRITE_LITERAL | CALL_WRITE_DECLARED)))
			open |= LIMIT_CALLS | LIMIT_COMMAND;
	}
	return a->limits & open;
}

/* A program named a folder above. That counts only for text that it has. */
static bool is_vague(const struct candidate *k)
{
	return k->path->above && k->call_write->scope == SCOPE_NAMED;
}

/* Those that ran in this version's time come first, and then the earliest. */
static bool goes_before(const struct candidate *a, const struct candidate *b)
{
	if (!a->fit.timing != !b->fit.timing)
		return a->fit.timing;
	return a->call_write->started < b->call_write->started;
}

/* The call whose own text the line is, or NULL. */
static struct candidate *find_speller(struct finder *f, size_t line)
{
	struct candidate *best = NULL;
	size_t most = RESEMBLES;

	EACH (it, f->here) {
		struct candidate *k = *it;
		struct share share;
		size_t percent;

		if (!k->call_write->fingerprint ||
		    (k->path->above && !is_vague(k)) ||
		    (!k->fit.may_spell && !k->fit.timing))
			continue;
		share = candidate_share(f, k, line);
		k->shares |= candidate_has_part(k, share);
		percent = MIN(share.hits * 100 / share.grams,
			      match_rules[MATCH_CALL].share);
		/* A word of a URL or a path may be a heading, by chance. */
		if (!(k->call_write->flags & CALL_WRITE_LITERAL) &&
		    share.phrases < 2)
			continue;
		if (percent < match_rules[MATCH_CALL].share &&
		    (!k->fit.timing || !share.phrases || is_vague(k)))
			continue;
		if (percent > most ||
		    (percent == most && (!best || goes_before(k, best)))) {
			best = k;
			most = percent;
		}
	}
	return best;
}

/* Could it have made a change that it does not spell out? */
static bool could_write(const struct candidate *k, bool wordy)
{
	const struct call_write *c = k->call_write;

	if (is_vague(k) || (wordy && (c->flags & CALL_WRITE_TEXTLESS)))
		return false;
	if (k->shares)
		return true;
	if (!(c->flags & CALL_WRITE_LITERAL))
		return !k->fit.belated || !wordy || c->from.n;
	/* Until it has a result, it may be waiting for approval. */
	return (!wordy || !c->fingerprint) && c->ended != NEVER;
}

static int rank(const struct finder *f, const struct candidate *k)
{
	return (int)k->fit.timing * 8 +
	       (int)timing_aim(k->call_write, k->path) * 2 +
	       (k->call_write->used == f->d->version.seq);
}

/* The call that best fits the time of the write, unless two sessions tie. */
static struct candidate *find_runner(struct finder *f, bool wordy)
{
	struct candidate *best = NULL;
	bool tied = false;

	EACH (it, f->here) {
		struct candidate *k = *it;
		int order = best ? COMPARE(rank(f, k), rank(f, best)) : 1;

		if (!could_write(k, wordy) || k->fit.timing < TIMING_PROBABLE ||
		    order < 0)
			continue;
		tied = !order &&
		       (tied || call_writes_are_rivals(k->call_write,
						       best->call_write));
		if (order > 0 ||
		    k->call_write->started > best->call_write->started)
			best = k;
	}
	return tied ? NULL : best;
}

static void assign_file(struct finder *f, const struct delta_file *file)
{
	size_t wordy = 0, spelled = 0;
	struct candidate *runner;

	for (size_t i = file->first; i < file->end; i++) {
		struct candidate *k = NULL;

		if (delta_has_words(f->d, i)) {
			wordy++;
			k = find_speller(f, i);
		}
		if (k) {
			candidate_choose(f, k);
			f->a->lines[i].call_write = k->call_write;
			spelled++;
		}
	}
	runner = find_runner(f, wordy);
	if (spelled && spelled == wordy)
		return;
	if (runner && (!wordy || !runner->call_write->fingerprint))
		candidate_choose(f, runner);
	if (runner)
		indirect_writes_assign(f, file, runner, spelled);
	if (f->d->version.change == CHANGE_FOUND)
		indirect_writes_assign_past(f, file);
}

static unsigned limits_of_call(const struct candidate *k, int64_t written)
{
	const struct call_write *c = k->call_write;
	bool overdue = written > c->started + CALL_MAX && written <= c->ended;

	/* What a call spells out counts however long it has been running. */
	if (overdue)
		return !k->fit.timing && !c->used &&
				       timing_aim(c, k->path) == AIM_DIRECT &&
				       !(c->flags & (CALL_WRITE_LITERAL |
						     CALL_WRITE_TEXTLESS))
			       ? LIMIT_CALL_TIME
			       : 0;
	return c->flags & CALL_WRITE_CUT &&
			       (k->fit.timing ||
				(written >= c->started - CLOCK_TICK &&
				 written - CLOCK_TICK <= c->ended))
		       ? LIMIT_COMMAND
		       : 0;
}

static void add_here(struct finder *f, struct candidate *k, size_t file)
{
	k->shares = false;
	k->fit = timing_fit(k->call_write, k->path, f->d,
			    f->d->files.v[file].written);
	f->a->limits |= limits_of_call(k, f->d->files.v[file].written);
	PUSH(f->here, k);
}

/* The candidates are in the order of the paths: those for all, then by file. */
static void assign_files(struct finder *f)
{
	const struct delta *d = f->d;
	size_t common = 0, next;

	while (common < f->all.n && f->all.v[common].path->file == DELTA_ALL)
		common++;
	next = common;
	for (size_t file = 0; file < d->files.n; file++) {
		f->here.n = 0;
		for (size_t i = 0; i < common; i++)
			add_here(f, &f->all.v[i], file);
		while (next < f->all.n && f->all.v[next].path->file == file)
			add_here(f, &f->all.v[next++], file);
		assign_file(f, &d->files.v[file]);
	}
}

static bool same_call(const struct call_write *a, const struct call_write *b)
{
	return a->session == b->session && a->call == b->call;
}

/* A call that has explained one version does not go on to explain the next. */
static void mark_used(struct finder *f)
{
	int64_t seq = f->d->version.seq;
	struct table chosen = { 0 };

	EACH (k, f->all)
		if (k->chosen)
			table_put(&chosen, KEY(k->call_write->call), k);
	EACH (k, f->all) {
		const struct candidate *twin =
			table_get(&chosen, KEY(k->call_write->call));
		bool used = k->chosen || (twin && same_call(twin->call_write,
							    k->call_write));

		if (used && k->fit.takes_over)
			uses_review_again(f->r->uses, k->call_write->used);
		if (used ? (!k->call_write->used || k->fit.takes_over) &&
				    !k->path->above
			 : k->call_write->used == seq)
			uses_set_call_write(f->r->uses, k->call_write,
					    used ? seq : 0);
	}
	table_release(&chosen, NULL);
}

void writer_find(struct authorship *a, struct recorder *r, struct delta *d)
{
	struct finder f = { .r = r, .d = d, .a = a };

	*a = (struct authorship){ 0 };
	candidates_gather(&f);
	if (!f.all.n)
		return;
	delta_read_lines(d, r);
	a->lines = xcalloc(d->lines.n, sizeof(*a->lines));
	assign_files(&f);
	mark_used(&f);
	EACH (k, f.all)
		free(k->hits);
	free(f.all.v);
	free(f.here.v);
}
