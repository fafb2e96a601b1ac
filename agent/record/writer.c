#include "agent/record/writer.h"

#include "agent/record/timing.h"
#include "scanner/text/print.h"

/* The percentage of a line in a call's text if it has been edited since. */
#define RESEMBLES 50

/* The fingerprint of a word or two, which has no phrase to share. */
#define TINY_TEXT 12

/* A claim on one of the delta's paths. */
struct candidate {
	const struct claim *claim;
	const struct delta_path *path;
	uint8_t *hits; /* of the call's text; NULL until they are needed */
	bool tiny;
	bool chosen;
	/* For the file in hand: */
	struct fit fit;
	bool shares; /* its text has part of some added line */
};

struct finder {
	struct recorder *r;
	const struct delta *d;
	struct authorship *a;
	VEC(struct candidate) all;
	VEC(struct candidate *) here; /* on the file in hand */
};

void authorship_release(struct authorship *a)
{
	claims_release(&a->claims);
	free(a->lines);
	free(a->pipes.v);
}

static bool is_new(const struct delta *d)
{
	return d->version.change == CHANGE_CREATED ||
	       d->version.change == CHANGE_FOUND;
}

/* Could a claim on a folder above be about this version? */
static bool reaches_down(const struct claim *c, const struct delta *d)
{
	if ((c->flags & CLAIM_GUESS) && !is_new(d))
		return false;
	return (c->scope != SCOPE_PATH || (c->flags & CLAIM_DECLARED)) &&
	       (c->started - CLOCK_TICK <= d->version.written ||
		is_off_clock(c));
}

static void gather(struct finder *f)
{
	const struct delta *d = f->d;
	VEC(const struct delta_path *) paths = { 0 };
	int64_t first = d->version.written;

	EACH (file, d->files)
		first = MIN(first, file->written);
	EACH (path, d->paths) {
		claims_on(f->r->store, path->key,
			  (path->above ? first
				       : MIN(first, d->previous.written)) -
				  CLOCK_TICK,
			  d->version.written, ARRIVAL, &f->a->claims);
		while (paths.n < f->a->claims.n)
			PUSH(paths, path);
	}
	for (size_t i = 0; i < paths.n; i++) {
		const struct claim *c = &f->a->claims.v[i];

		if (!paths.v[i]->above || reaches_down(c, d))
			PUSH(f->all, (struct candidate){ .claim = c,
							 .path = paths.v[i] });
	}
	free(paths.v);
}

static enum aim aim_of(const struct candidate *k)
{
	return timing_aim(k->claim, k->path);
}

/* A program named a folder above. That counts only for text that it has. */
static bool is_vague(const struct candidate *k)
{
	return k->path->above && k->claim->scope == SCOPE_NAMED;
}

static struct share share_of(struct finder *f, struct candidate *k, size_t line)
{
	if (!k->hits) {
		struct buf print = { 0 };

		print_get(f->r->store, k->claim->print, &print);
		k->hits = draft_probe(&f->d->draft, buf_span(&print));
		k->tiny = print_count(buf_span(&print)) <= TINY_TEXT;
		buf_release(&print);
	}
	return draft_share(&f->d->draft, f->d->draft.lines.v[line], k->hits);
}

static bool has_part(const struct candidate *k, struct share share)
{
	return share.phrases || (k->tiny && share.hits);
}

static bool has_words(const struct delta *d, size_t line)
{
	struct stretch s = d->draft.lines.v[line];

	for (size_t i = s.first; i < s.end; i++)
		for (enum gram kind = 0; kind < GRAMS; kind++)
			if (draft_has_gram(&d->draft, s, i, kind))
				return true;
	return false;
}

/* Those that ran in this version's time come first, and then the earliest. */
static bool goes_before(const struct candidate *a, const struct candidate *b)
{
	if (!a->fit.timing != !b->fit.timing)
		return a->fit.timing;
	return a->claim->started < b->claim->started;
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

		if (!k->claim->print || (k->path->above && !is_vague(k)) ||
		    (!k->fit.may_spell && !k->fit.timing))
			continue;
		share = share_of(f, k, line);
		k->shares |= has_part(k, share);
		percent = MIN(share.hits * 100 / share.grams, SPELLS_OUT);
		/* A word of a URL or a path may be a heading, by chance. */
		if (!(k->claim->flags & CLAIM_LITERAL) && share.phrases < 2)
			continue;
		if (percent < SPELLS_OUT &&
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
	const struct claim *c = k->claim;

	if (is_vague(k) || (wordy && (c->flags & CLAIM_TEXTLESS)))
		return false;
	if (k->shares)
		return true;
	if (!(c->flags & CLAIM_LITERAL))
		return !k->fit.belated || !wordy || c->from.n;
	/* Until it has a result, it may be waiting for approval. */
	return (!wordy || !c->print) && c->ended != NEVER;
}

static int rank(const struct finder *f, const struct candidate *k)
{
	return (int)k->fit.timing * 8 + (int)aim_of(k) * 2 +
	       (k->claim->used == f->d->version.seq);
}

/* A forked session repeats its parent's calls, which are no rivals. */
static bool are_rivals(const struct claim *a, const struct claim *b)
{
	return a->session != b->session &&
	       (a->call != b->call || a->started != b->started);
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
		tied = !order && (tied || are_rivals(k->claim, best->claim));
		if (order > 0 || k->claim->started > best->claim->started)
			best = k;
	}
	return tied ? NULL : best;
}

static void choose(struct finder *f, struct candidate *k)
{
	k->chosen = true;
	if (!f->a->last || k->claim->started >= f->a->last->started)
		f->a->last = k->claim;
}

/* It wrote to the skill in this version's time, and does not say what. */
static bool is_opaque(const struct candidate *k)
{
	return k->fit.timing && aim_of(k) == AIM_DIRECT &&
	       !(k->claim->flags & (CLAIM_LITERAL | CLAIM_TEXTLESS));
}

/* Had it a part in the runner's version, and not in the one before or next? */
static bool ran_alongside(const struct candidate *k,
			  const struct candidate *runner)
{
	const struct claim *c = k->claim;

	return is_opaque(k) &&
	       (k->fit.timing == TIMING_COVERS ||
		(!k->fit.takes_over && c->started <= runner->claim->started));
}

static bool only_appends(const struct claim *c)
{
	return c->from.n && c->scope == SCOPE_PATH && !(c->flags & CLAIM_WHOLE);
}

static bool has_twin(const struct finder *f, const struct claim *c,
		     int64_t session)
{
	EACH (k, f->here)
		if ((*k)->claim->session == session &&
		    !are_rivals((*k)->claim, c))
			return true;
	return false;
}

/* Might another session have written the lines that no call spells out? */
static bool is_contested(const struct finder *f, const struct candidate *runner)
{
	int64_t rival = 0, replaced = 0;

	EACH (it, f->here) {
		const struct candidate *k = *it;
		const struct claim *c = k->claim;

		if (c->session != runner->claim->session && is_opaque(k) &&
		    !k->shares && !has_twin(f, c, runner->claim->session))
			rival = MAX(rival, c->ended);
		if (k->fit.timing && (c->flags & CLAIM_WHOLE))
			replaced = MAX(replaced, c->started);
	}
	return rival > replaced && !(runner->claim->flags & CLAIM_DECLARED);
}

/* One copy may claim both a file and its folder. */
static bool repeats_pipe(const struct finder *f, size_t first,
			 const struct claim *c)
{
	for (size_t i = first; i < f->a->pipes.n; i++) {
		const struct claim *other = f->a->pipes.v[i];

		if (other->call == c->call && other->from.n == 1 &&
		    c->from.n == 1 &&
		    str_eq(other->from.v->locator, c->from.v->locator))
			return true;
	}
	return false;
}

/* It fills some folder above, in which anyone may have been editing. */
static bool is_loose(const struct finder *f, const struct candidate *k)
{
	return (k->claim->flags & CLAIM_GUESS) ||
	       (k->path->above && !(k->claim->flags & CLAIM_FOLDER) &&
		!is_new(f->d));
}

/*
 * What goes for the lines that no call spells out, in the last block added or
 * further up. They fall to the runner if some call of its session could have
 * made them unseen, and may have come through any of the session's pipes.
 */
static struct line_author take_rest(struct finder *f, struct candidate *runner,
				    bool at_end)
{
	struct line_author rest = { .first_pipe = f->a->pipes.n };
	bool saw_birth = f->d->version.change != CHANGE_FOUND;
	bool replaced = false, unwatched = false;
	size_t suspects = 0;

	EACH (it, f->here) {
		struct candidate *k = *it;
		const struct claim *c = k->claim;

		if (c->session != runner->claim->session ||
		    (!k->fit.timing && !k->chosen))
			continue;
		saw_birth |= (c->flags & (CLAIM_WHOLE | CLAIM_DECLARED)) != 0;
		saw_birth |= c->scope == SCOPE_TREE && c->from.n &&
			     k->fit.timing == TIMING_COVERS;
		replaced |= (c->flags & CLAIM_WHOLE) != 0;
		if ((c->flags & CLAIM_LITERAL) ||
		    (k != runner && !ran_alongside(k, runner)) ||
		    (!at_end && only_appends(c)))
			continue;
		choose(f, k);
		rest.claim = runner->claim;
		/* Anyone may have appended before it, while nobody looked. */
		unwatched |= only_appends(c) &&
			     c->started - f->d->version.since > MINUTE;
		if (repeats_pipe(f, rest.first_pipe, c))
			continue;
		suspects += c->from.n ? c->from.n : !k->shares;
		if (c->from.n)
			PUSH(f->a->pipes, c);
	}
	rest.doubtful = !saw_birth;
	rest.end_pipe = saw_birth ? f->a->pipes.n : rest.first_pipe;
	rest.pipe_is_sure = suspects == 1 && (replaced || !unwatched) &&
			    !is_loose(f, runner);
	return rest;
}

static void assign_rest(struct finder *f, const struct delta_file *file,
			struct candidate *runner, bool spelled)
{
	bool contested = is_contested(f, runner), known[2] = { 0 };
	const struct delta_line *added = f->d->lines.v;
	struct line_author rest[2];

	for (size_t i = file->first; i < file->end; i++) {
		struct line_author *line = &f->a->lines[i];
		bool at_end = added[file->end - 1].line - added[i].line ==
			      file->end - 1 - i;

		if (line->claim || (spelled && !has_words(f->d, i)))
			continue;
		if (!known[at_end])
			rest[at_end] = take_rest(f, runner, at_end);
		known[at_end] = true;
		if (rest[at_end].claim && !contested)
			*line = rest[at_end];
		else if (has_part(runner, share_of(f, runner, i)))
			*line = (struct line_author){
				.claim = runner->claim,
				.doubtful = rest[at_end].doubtful
			};
		if (line->claim)
			choose(f, runner);
	}
}

/* The pipes since `from` that may have made a line above one begun at `below`.
 */
static struct line_author take_past(struct finder *f, int64_t from,
				    int64_t below)
{
	struct line_author past = { .first_pipe = f->a->pipes.n,
				    .doubtful = true };

	EACH (it, f->here) {
		const struct claim *c = (*it)->claim;

		if (!is_opaque(*it) || !c->from.n || c->ended == NEVER ||
		    c->started < from ||
		    (only_appends(c) && c->started > below))
			continue;
		choose(f, *it);
		past.claim = c;
		PUSH(f->a->pipes, c);
	}
	past.end_pipe = f->a->pipes.n;
	return past;
}

/*
 * A skill that was found has a past that nobody watched. What no call spells
 * out may have come through any pipe since the file was last replaced.
 */
static void assign_past(struct finder *f, const struct delta_file *file)
{
	int64_t replaced = 0, below = NEVER;
	struct line_author past;
	bool known = false;

	EACH (k, f->here)
		if ((*k)->fit.timing && ((*k)->claim->flags & CLAIM_WHOLE))
			replaced = MAX(replaced, (*k)->claim->started);
	for (size_t i = file->end; i-- > file->first;) {
		struct line_author *line = &f->a->lines[i];

		if (line->claim && line->claim->started < below) {
			below = line->claim->started;
			known = false;
		}
		if (line->claim || !has_words(f->d, i))
			continue;
		if (!known)
			past = take_past(f, replaced, below);
		known = true;
		*line = past;
	}
}

static void assign_file(struct finder *f, const struct delta_file *file)
{
	size_t wordy = 0, spelled = 0;
	struct candidate *runner;

	for (size_t i = file->first; i < file->end; i++) {
		struct candidate *k = NULL;

		if (has_words(f->d, i)) {
			wordy++;
			k = find_speller(f, i);
		}
		if (k) {
			choose(f, k);
			f->a->lines[i].claim = k->claim;
			spelled++;
		}
	}
	runner = find_runner(f, wordy);
	if (spelled && spelled == wordy)
		return;
	if (runner && (!wordy || !runner->claim->print))
		choose(f, runner);
	if (runner)
		assign_rest(f, file, runner, spelled);
	if (f->d->version.change == CHANGE_FOUND)
		assign_past(f, file);
}

static void add_here(struct finder *f, struct candidate *k, size_t file)
{
	k->shares = false;
	k->fit = timing_fit(k->claim, k->path, f->d,
			    f->d->files.v[file].written);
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

static bool same_call(const struct claim *a, const struct claim *b)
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
			table_put(&chosen, KEY(k->claim->call), k);
	EACH (k, f->all) {
		const struct candidate *twin =
			table_get(&chosen, KEY(k->claim->call));
		bool used =
			k->chosen || (twin && same_call(twin->claim, k->claim));

		if (used && k->fit.takes_over)
			review_add(f->r->store, k->claim->used);
		if (used ? (!k->claim->used || k->fit.takes_over) &&
				    !k->path->above
			 : k->claim->used == seq)
			claim_set_used(f->r->store, k->claim->id,
				       used ? seq : 0);
	}
	table_release(&chosen, NULL);
}

void writer_find(struct authorship *a, struct recorder *r, struct delta *d)
{
	struct finder f = { .r = r, .d = d, .a = a };

	*a = (struct authorship){ 0 };
	gather(&f);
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
