#include "agent/attribute/writer.h"

#include "agent/attribute/edits.h"
#include "agent/attribute/explained.h"
#include "agent/attribute/timing.h"
#include "scanner/match/match.h"
#include "scanner/text/fingerprint.h"

/* A call's text needs this percentage of a line that has been edited since. */
#define EDITED_SHARE 50

/* The size of the fingerprint of a word or two, which has no phrase. */
#define TINY_TEXT 12

/* A call write on one of the delta's paths. */
struct candidate {
	const struct call_write *write;
	const struct delta_path *path;
	uint8_t *hits; /* in the call's text; NULL until they are needed */
	bool tiny;     /* that text is no larger than TINY_TEXT */
	bool chosen;   /* it has a part in the version */
	/* For the current file: */
	struct timing timing;
	struct call_edit edit;
	bool shares; /* its text has a part of some added line */
};

/* The state of writer_find(). */
struct finder {
	struct recorder *r;
	const struct delta *d;
	struct authorship *a;
	VEC(struct candidate) all;
	VEC(struct candidate *) here; /* those on the current file */
	struct readings readings;
};

void authorship_read_lines(struct authorship *a, struct recorder *r,
			   struct delta *d)
{
	delta_read_lines(d, r);
	if (a->lines)
		return;
	a->lines = xcalloc(d->lines.n, sizeof(*a->lines));
	a->had = xcalloc(d->lines.n, sizeof(*a->had));
	for (size_t i = 0; i < d->lines.n; i++)
		a->had[i] = NEVER;
	a->began = NEVER;
}

const struct call_write *authorship_call(const struct authorship *a,
					 size_t line)
{
	return a->lines && !a->lines[line].older ? a->lines[line].call_write
						 : NULL;
}

/* In a first version, an edit hides when the other lines were written. */
bool authorship_may_follow(const struct authorship *a, const struct delta *d,
			   size_t line, int64_t session, int64_t time)
{
	if (d->version.change != CHANGE_FOUND)
		return time < a->had[line];
	return !(session && map_get(&a->sessions, (uint64_t)session)) &&
	       (a->had[line] == NEVER || time < MIN(a->had[line], a->began));
}

void authorship_release(struct authorship *a)
{
	call_writes_release(&a->call_writes);
	free(a->lines);
	free(a->had);
	map_release(&a->sessions);
	free(a->pipes.v);
}

unsigned authorship_limits(const struct authorship *a, const struct delta *d)
{
	unsigned relevant = a->last ? 0 : LIMITS_OF_WRITER;

	for (size_t i = 0; a->limits && a->lines && i < d->lines.n; i++) {
		const struct call_write *c = a->lines[i].call_write;

		if (!delta_has_words(d, i))
			continue;
		if (!c)
			relevant = LIMITS_OF_WRITER;
		else if (!(c->flags &
			   (CALL_WRITE_LITERAL | CALL_WRITE_DECLARED)))
			relevant |= LIMIT_CALLS | LIMIT_COMMAND;
	}
	return a->limits & relevant;
}

/* Fills in f->all, in the order of the delta's paths. */
static void gather_candidates(struct finder *f)
{
	const struct delta *d = f->d;
	VEC(const struct delta_path *) paths = { 0 };
	int64_t first = d->version.written;

	EACH (file, d->files)
		first = MIN(first, file->written);
	EACH (path, d->paths) {
		if (call_writes_on_path(
			    f->r->store, path->key,
			    (path->above ? first
					 : MIN(first, d->previous.written)) -
				    CLOCK_TICK,
			    d->version.written, ARRIVAL_SLACK,
			    &f->a->call_writes))
			f->a->limits |= LIMIT_CALLS;
		while (paths.n < f->a->call_writes.n)
			PUSH(paths, path);
	}
	explained_amend_call_writes(f->r->explained, &f->a->call_writes);
	for (size_t i = 0; i < paths.n; i++) {
		const struct call_write *c = &f->a->call_writes.v[i];

		/* These come last: see background.h. */
		if (paths.v[i]->above && (c->flags & CALL_WRITE_BACKGROUND))
			continue;
		/* A write to a folder above must reach this skill. */
		if (paths.v[i]->above &&
		    (((c->flags & CALL_WRITE_GUESS) && !delta_is_new(d)) ||
		     (c->scope == SCOPE_PATH &&
		      !(c->flags & CALL_WRITE_DECLARED)) ||
		     (c->started - CLOCK_TICK > d->version.written &&
		      !call_write_is_off_clock(c))))
			continue;
		PUSH(f->all,
		     (struct candidate){ .write = c, .path = paths.v[i] });
	}
	free(paths.v);
}

/* How much of an added line is in the call's own text. */
static struct share candidate_share(struct finder *f, struct candidate *cand,
				    size_t line)
{
	if (!cand->hits) {
		struct buf fingerprint = { 0 };

		fingerprint_get(f->r->store, cand->write->fingerprint,
				&fingerprint);
		cand->hits = query_probe(&f->d->query, buf_span(&fingerprint));
		cand->tiny =
			fingerprint_count(buf_span(&fingerprint)) <= TINY_TEXT;
		buf_release(&fingerprint);
	}
	return query_share(&f->d->query, f->d->query.lines.v[line], cand->hits);
}

/* Is a share enough to say that the call's text has a part of the line? */
static bool candidate_has_part(const struct candidate *cand, struct share share)
{
	return share.phrases || (cand->tiny && share.hits);
}

/* A forked session repeats its parent's calls, which are no rivals. */
static bool are_rivals(const struct call_write *a, const struct call_write *b)
{
	return a->session != b->session &&
	       (a->call != b->call || a->started != b->started);
}

static void candidate_choose(struct finder *f, struct candidate *cand)
{
	cand->chosen = true;
	*map_at(&f->a->sessions, (uint64_t)cand->write->session) = 1;
	if (!f->a->last || cand->write->started >= f->a->last->started)
		f->a->last = cand->write;
}

/* Did a program only name a folder above? Then only its own text counts. */
static bool is_vague(const struct candidate *cand)
{
	return cand->path->above && cand->write->scope == SCOPE_NAMED;
}

/* Calls that ran at about this version's time go first, then the earliest. */
static bool goes_before(const struct candidate *a, const struct candidate *b)
{
	if (!a->timing.grade != !b->timing.grade)
		return a->timing.grade;
	return a->write->started < b->write->started;
}

static bool is_found(const struct finder *f)
{
	return f->d->version.change == CHANGE_FOUND;
}

/*
 * May the call have written a line that its hunks do not show? Only if one of
 * theirs is unaccounted for, and the file did not have this one before.
 */
static bool may_have_more(const struct finder *f, const struct candidate *cand,
			  size_t line)
{
	const struct call_edit *e = &cand->edit;

	return f->a->had[line] >= cand->write->started &&
	       (!e->has_hunks || e->missing || e->part_missing);
}

/* Gives the call a line that its hunks do not show. */
static void give_line(struct finder *f, struct candidate *cand, size_t line)
{
	f->a->lines[line].call_write = cand->write;
	candidate_choose(f, cand);
	/* Among old lines, many may be like the one that is missing. */
	if (is_found(f) && cand->edit.missing)
		cand->edit.missing--;
	else if (is_found(f))
		cand->edit.part_missing = false;
}

/* May the call's own text explain lines of the current file? */
static bool text_counts(const struct candidate *cand)
{
	return (!cand->path->above || is_vague(cand)) &&
	       (cand->timing.text_counts || cand->timing.grade);
}

/* The call that has the line in its own text, or NULL. */
static struct candidate *find_literal(struct finder *f, size_t line)
{
	struct candidate *best = NULL;
	size_t most = EDITED_SHARE;

	EACH (it, f->here) {
		struct candidate *cand = *it;
		struct share share;
		size_t percent;

		if (!cand->write->fingerprint || !text_counts(cand) ||
		    !may_have_more(f, cand, line))
			continue;
		share = candidate_share(f, cand, line);
		cand->shares |= candidate_has_part(cand, share);
		percent = MIN(share.hits * 100 / share.grams,
			      match_rules[MATCH_CALL].share);
		/* A word of a URL or a path may be a heading, by chance. */
		if (!(cand->write->flags & CALL_WRITE_LITERAL) &&
		    share.phrases < 2)
			continue;
		if (is_found(f) && cand->edit.has_hunks && !share.phrases)
			continue;
		if (percent < match_rules[MATCH_CALL].share &&
		    (!cand->timing.grade || !share.phrases || is_vague(cand)))
			continue;
		if (percent > most ||
		    (percent == most && (!best || goes_before(cand, best)))) {
			best = cand;
			most = percent;
		}
	}
	return best;
}

/* Could the call have made a change that is not in its text? */
static bool could_write(const struct candidate *cand, bool has_words)
{
	const struct call_write *c = cand->write;

	if (is_vague(cand) || (has_words && (c->flags & CALL_WRITE_TEXTLESS)))
		return false;
	if (cand->shares || (cand->edit.part_missing && c->ended != NEVER))
		return true;
	if (has_words && cand->edit.has_hunks && !cand->edit.missing &&
	    c->fingerprint)
		return false;
	if (!(c->flags & CALL_WRITE_LITERAL))
		return !cand->timing.late || !has_words || c->from.n;
	/* A call with no result yet may be waiting for approval. */
	return (!has_words || !c->fingerprint) && c->ended != NEVER;
}

static int rank(const struct finder *f, const struct candidate *cand)
{
	return (int)cand->timing.grade * 8 +
	       (int)timing_proximity(cand->write, cand->path) * 2 +
	       (cand->write->used == f->d->version.seq);
}

/* The call that best fits the time of the write, unless two sessions tie. */
static struct candidate *find_running(struct finder *f, bool has_words)
{
	struct candidate *best = NULL;
	bool tied = false;

	EACH (it, f->here) {
		struct candidate *cand = *it;
		int order = best ? COMPARE(rank(f, cand), rank(f, best)) : 1;

		if (!could_write(cand, has_words) ||
		    cand->timing.grade < TIMING_PROBABLE || order < 0)
			continue;
		tied = !order && (tied || are_rivals(cand->write, best->write));
		if (order > 0 || cand->write->started > best->write->started)
			best = cand;
	}
	return tied ? NULL : best;
}

/* Did the call write to the skill at about this time, with unknown text? */
static bool is_opaque(const struct candidate *cand)
{
	return cand->timing.grade &&
	       timing_proximity(cand->write, cand->path) == PROXIMITY_DIRECT &&
	       !(cand->write->flags &
		 (CALL_WRITE_LITERAL | CALL_WRITE_TEXTLESS));
}

/* Does the call write back what it read from the skill, as a filter does? */
static bool is_filter(const struct finder *f, const struct call_write *c)
{
	return c->from.n == 1 && c->from.v->skill_file &&
	       c->target == recorder_path_key(f->r, c->from.v->skill_file);
}

static bool makes_file(const struct finder *f, const struct call_write *c)
{
	return (c->flags & CALL_WRITE_REPLACES) && !is_filter(f, c);
}

/* When the last call that replaced the current file's content began, or 0. */
static int64_t last_replaced(const struct finder *f)
{
	int64_t time = 0;

	EACH (cand, f->here)
		if ((*cand)->timing.grade && makes_file(f, (*cand)->write))
			time = MAX(time, (*cand)->write->started);
	return time;
}

static bool only_appends(const struct call_write *c)
{
	return c->from.n && c->scope == SCOPE_PATH &&
	       !(c->flags & CALL_WRITE_REPLACES);
}

/* Did the call only move a file here that is not known to be a download? */
static bool is_move(const struct call_write *c)
{
	return (c->flags & CALL_WRITE_MOVES) && c->from.n &&
	       c->from.v->kind == SOURCE_FILE;
}

/*
 * Might another session have written the lines that are in no call's text? A
 * call with a pipe might have, even if its own text has some of them.
 */
static bool is_contested(const struct finder *f,
			 const struct call_write *running)
{
	int64_t rival = 0;

	EACH (it, f->here) {
		const struct candidate *cand = *it;
		const struct call_write *c = cand->write;
		bool is_rival = c->session != running->session &&
				is_opaque(cand) && (!cand->shares || c->from.n);

		EACH (other, f->here)
			if (is_rival &&
			    (*other)->write->session == running->session)
				is_rival = are_rivals((*other)->write, c);
		if (is_rival)
			rival = MAX(rival, c->ended);
	}
	return rival > last_replaced(f) &&
	       !(running->flags & CALL_WRITE_DECLARED);
}

/* Is `c` a pipe from `first` on? A copy may write a file and its folder. */
static bool repeats_pipe(const struct finder *f, size_t first,
			 const struct call_write *c)
{
	for (size_t i = first; i < f->a->pipes.n; i++) {
		const struct call_write *other = f->a->pipes.v[i];

		if (other->call == c->call && other->from.n == 1 &&
		    c->from.n == 1 &&
		    str_eq(other->from.v->locator, c->from.v->locator))
			return true;
	}
	return false;
}

/*
 * The author of the lines that are in no call's text: of those that end the
 * added lines if `at_end`, or else of those further up. They fall to the
 * running call if some call of its session could have made them unseen, and may
 * have come through any of that session's pipes.
 */
static struct line_author
indirect_author(struct finder *f, struct candidate *running, bool at_end)
{
	struct line_author author = { .first_pipe = f->a->pipes.n };
	bool saw_creation = !is_found(f);
	bool replaced = false, others_appended = false, composed = false, loose;
	size_t origins = 0;

	EACH (it, f->here) {
		struct candidate *cand = *it;
		const struct call_write *c = cand->write;
		/* Did it have a part in this version, and not in another? */
		bool alongside = is_opaque(cand) &&
				 (cand->timing.grade == TIMING_COVERS ||
				  (!cand->timing.takes_over &&
				   c->started <= running->write->started));

		if (c->session != running->write->session ||
		    (!cand->timing.grade && !cand->chosen))
			continue;
		saw_creation |=
			makes_file(f, c) || (c->flags & CALL_WRITE_DECLARED);
		saw_creation |= c->scope == SCOPE_TREE && c->from.n &&
				cand->timing.grade == TIMING_COVERS;
		replaced |= (c->flags & CALL_WRITE_REPLACES) != 0;
		if ((c->flags & CALL_WRITE_LITERAL) ||
		    (cand->edit.has_hunks && !cand->edit.missing &&
		     !cand->edit.part_missing) ||
		    (cand != running && !alongside) ||
		    (!at_end && only_appends(c)))
			continue;
		candidate_choose(f, cand);
		if (!author.call_write ||
		    c->started > author.call_write->started)
			author.call_write = c;
		composed |= !is_move(c);
		/* Others may have appended earlier, since the last scan. */
		others_appended |= only_appends(c) &&
				   c->started - f->d->version.since > MINUTE;
		if (repeats_pipe(f, author.first_pipe, c))
			continue;
		origins += c->from.n ? c->from.n : !cand->shares;
		if (c->from.n)
			PUSH(f->a->pipes, c);
	}
	author.doubtful = !saw_creation;
	author.older = delta_is_new(f->d) && !composed;
	author.end_pipe = saw_creation ? f->a->pipes.n : author.first_pipe;
	/* In a folder above the skill, anyone may have been editing. */
	loose = (running->write->flags & CALL_WRITE_GUESS) ||
		(running->path->above &&
		 !(running->write->flags & CALL_WRITE_FOLDER) &&
		 !delta_is_new(f->d));
	author.pipe_is_sure =
		origins == 1 && (replaced || !others_appended) && !loose;
	return author;
}

/* Is a line that is in no call's text still the work of the literal call? */
static bool is_implied(struct finder *f, struct candidate *cand, size_t line)
{
	const struct delta_line *at = &f->d->lines.v[line];

	if (f->a->had[line] < cand->write->started)
		return false;
	/* A harness may add to what the model spelled out. */
	if (cand->edit.spelled && !cand->edit.informed &&
	    cand->timing.grade == TIMING_COVERS &&
	    (cand->write->flags & CALL_WRITE_LITERAL) &&
	    makes_file(f, cand->write))
		return true;
	if (!may_have_more(f, cand, line) ||
	    (is_found(f) && cand->edit.has_hunks))
		return false;
	if (cand->edit.part_missing &&
	    (f->d->lines.n == 1 ||
	     linemap_line(&f->d->after.map, at->file, at->line).change ==
		     LINE_EDITED))
		return true;
	return candidate_has_part(cand, candidate_share(f, cand, line)) &&
	       (!is_found(f) || cand->edit.informed);
}

/*
 * Assigns the file's lines that are in no call's text. `some_literal` says that
 * other lines of the file are.
 */
static void assign_indirect(struct finder *f, const struct delta_file *file,
			    struct candidate *running, bool some_literal)
{
	bool contested = is_contested(f, running->write), known[2] = { 0 };
	const struct delta_line *added = f->d->lines.v;
	struct line_author author[2];

	for (size_t i = file->first; i < file->end; i++) {
		struct line_author *line = &f->a->lines[i];
		bool at_end = added[file->end - 1].line - added[i].line ==
			      file->end - 1 - i;

		if (line->call_write ||
		    (some_literal && !delta_has_words(f->d, i)))
			continue;
		if (!known[at_end])
			author[at_end] = indirect_author(f, running, at_end);
		known[at_end] = true;
		if (author[at_end].call_write && !contested &&
		    !author[at_end].doubtful &&
		    (f->a->had[i] >= running->write->started ||
		     author[at_end].first_pipe < author[at_end].end_pipe))
			*line = author[at_end];
		else if (is_implied(f, running, i))
			*line = (struct line_author){
				.call_write = running->write,
				.doubtful = author[at_end].doubtful
			};
		else
			continue;
		candidate_choose(f, running);
	}
}

/*
 * A skill that existed before recording began may have been built up over many
 * writes. A line that is in no call's text may have come through any pipe since
 * the file was last replaced, but not from an append after a line below it.
 */
static void assign_past(struct finder *f, const struct delta_file *file)
{
	int64_t replaced = last_replaced(f);
	int64_t below = NEVER; /* when the earliest line below was written */
	struct line_author past = { .doubtful = true };
	bool known = false, informed = false;

	for (size_t i = file->end; i-- > file->first;) {
		struct line_author *line = &f->a->lines[i];

		if (line->call_write && line->call_write->started < below) {
			below = line->call_write->started;
			known = false;
		}
		if (line->call_write || !delta_has_words(f->d, i))
			continue;
		if (!known) {
			past.call_write = NULL;
			past.first_pipe = f->a->pipes.n;
			EACH (it, f->here) {
				const struct call_write *c = (*it)->write;

				if (!is_opaque(*it) || !c->from.n ||
				    is_filter(f, c) || c->ended == NEVER ||
				    c->started < replaced ||
				    (only_appends(c) && c->started > below))
					continue;
				candidate_choose(f, *it);
				if (!past.call_write ||
				    c->started < past.call_write->started) {
					past.call_write = c;
					informed = (*it)->edit.informed;
				}
				PUSH(f->a->pipes, c);
			}
			past.end_pipe = f->a->pipes.n;
			known = true;
		}
		if (!past.call_write ||
		    (only_appends(past.call_write) &&
		     f->a->had[i] < past.call_write->started))
			continue;
		*line = past;
		/* Unless the file had been read, only its end is surely new. */
		line->older = is_move(past.call_write) ||
			      (only_appends(past.call_write) && !informed &&
			       i + 1 < file->end);
	}
}

static void assign_edits(struct finder *f, const struct delta_file *file)
{
	VEC(struct call_edit *) edits = { 0 };

	EACH (cand, f->here) {
		(*cand)->edit = (struct call_edit){ .write = (*cand)->write };
		if (text_counts(*cand))
			PUSH(edits, &(*cand)->edit);
	}
	edits_assign(f->a, f->r, f->d, file, edits.v, edits.n, &f->readings);
	EACH (cand, f->here)
		if ((*cand)->edit.wrote) {
			(*cand)->shares = true;
			candidate_choose(f, *cand);
		}
	free(edits.v);
}

/* If a call made the last write, the lines that none added were there before.
 */
static void note_old_lines(struct finder *f, const struct delta_file *file,
			   const struct candidate *running)
{
	for (size_t i = file->first; i < file->end; i++)
		if (!authorship_call(f->a, i) &&
		    query_words(&f->d->query, i) > 1)
			f->a->had[i] =
				MIN(f->a->had[i], running->write->started - 1);
}

static void assign_file(struct finder *f, const struct delta_file *file)
{
	size_t with_words = 0, literal = 0;
	struct candidate *running;

	assign_edits(f, file);
	for (size_t i = file->first; i < file->end; i++) {
		struct candidate *cand;

		if (!delta_has_words(f->d, i))
			continue;
		with_words++;
		if (!f->a->lines[i].call_write && (cand = find_literal(f, i)))
			give_line(f, cand, i);
		literal += f->a->lines[i].call_write != NULL;
	}
	running = find_running(f, with_words);
	if (literal && literal == with_words)
		return;
	if (running && (!with_words || !running->write->fingerprint))
		candidate_choose(f, running);
	if (running)
		assign_indirect(f, file, running, literal);
	if (is_found(f))
		assign_past(f, file);
	EACH (cand, f->here)
		if (is_found(f) && (*cand)->timing.grade >= TIMING_PROBABLE &&
		    (*cand)->chosen)
			note_old_lines(f, file, *cand);
}

/* The limits that may keep a call from being chosen for a file. */
static unsigned limits_of_call(const struct candidate *cand, int64_t written)
{
	const struct call_write *c = cand->write;

	if (written > c->started + CALL_MAX && written <= c->ended) {
		/* A call's own text counts however long it has been running. */
		if (cand->timing.grade || c->used ||
		    timing_proximity(c, cand->path) != PROXIMITY_DIRECT ||
		    (c->flags & (CALL_WRITE_LITERAL | CALL_WRITE_TEXTLESS)))
			return 0;
		return LIMIT_CALL_TIME;
	}
	if ((c->flags & CALL_WRITE_CUT) &&
	    (cand->timing.grade || (written >= c->started - CLOCK_TICK &&
				    written - CLOCK_TICK <= c->ended)))
		return LIMIT_COMMAND;
	return 0;
}

/* A call that has explained one version does not go on to explain the next. */
static void mark_used(struct finder *f)
{
	int64_t seq = f->d->version.seq;
	struct table chosen = { 0 };

	EACH (cand, f->all)
		if (cand->chosen)
			table_put(&chosen, KEY(cand->write->call), cand);
	EACH (cand, f->all) {
		const struct candidate *same =
			table_get(&chosen, KEY(cand->write->call));
		bool used =
			cand->chosen ||
			(same && same->write->session == cand->write->session);

		if (used && cand->timing.takes_over)
			explained_review_again(f->r->explained,
					       cand->write->used);
		if (used ? (!cand->write->used || cand->timing.takes_over) &&
				    !cand->path->above
			 : cand->write->used == seq)
			explained_set_call_write(f->r->explained, cand->write,
						 used ? seq : 0);
	}
	table_release(&chosen, NULL);
}

void writer_find(struct authorship *a, struct recorder *r, struct delta *d)
{
	struct finder f = { .r = r, .d = d, .a = a };
	size_t common = 0, next;

	*a = (struct authorship){ 0 };
	gather_candidates(&f);
	if (!f.all.n)
		return;
	authorship_read_lines(a, r, d);
	/* The candidates for all files come first, and then each file's own. */
	while (common < f.all.n && f.all.v[common].path->file == DELTA_ALL)
		common++;
	next = common;
	for (size_t i = 0; i < d->files.n; i++) {
		int64_t written = d->files.v[i].written;

		f.here.n = 0;
		for (size_t j = 0; j < common; j++)
			PUSH(f.here, &f.all.v[j]);
		while (next < f.all.n && f.all.v[next].path->file == i)
			PUSH(f.here, &f.all.v[next++]);
		EACH (it, f.here) {
			struct candidate *cand = *it;

			cand->shares = false;
			cand->timing = timing_judge(cand->write, cand->path, d,
						    written);
			a->limits |= limits_of_call(cand, written);
		}
		assign_file(&f, &d->files.v[i]);
	}
	mark_used(&f);
	EACH (cand, f.all)
		free(cand->hits);
	free(f.all.v);
	free(f.here.v);
	readings_release(&f.readings);
}
