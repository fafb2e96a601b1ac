#include "agent/attribute/indirect_writes.h"

/* It wrote to the skill in this version's time, and does not say what. */
static bool is_opaque(const struct candidate *k)
{
	return k->fit.timing &&
	       timing_aim(k->call_write, k->path) == AIM_DIRECT &&
	       !(k->call_write->flags &
		 (CALL_WRITE_LITERAL | CALL_WRITE_TEXTLESS));
}

/* Had it a part in the runner's version, and not in the one before or next? */
static bool ran_alongside(const struct candidate *k,
			  const struct candidate *runner)
{
	const struct call_write *c = k->call_write;

	return is_opaque(k) && (k->fit.timing == TIMING_COVERS ||
				(!k->fit.takes_over &&
				 c->started <= runner->call_write->started));
}

static bool only_appends(const struct call_write *c)
{
	return c->from.n && c->scope == SCOPE_PATH &&
	       !(c->flags & CALL_WRITE_WHOLE);
}

static bool has_twin(const struct finder *f, const struct call_write *c,
		     int64_t session)
{
	EACH (k, f->here)
		if ((*k)->call_write->session == session &&
		    !call_writes_are_rivals((*k)->call_write, c))
			return true;
	return false;
}

/*
 * Might another session have written the lines that no call spells out? A call
 * with a pipe might, even if its own text has some of them.
 */
static bool is_contested(const struct finder *f, const struct candidate *runner)
{
	int64_t rival = 0, replaced = 0;

	EACH (it, f->here) {
		const struct candidate *k = *it;
		const struct call_write *c = k->call_write;

		if (c->session != runner->call_write->session && is_opaque(k) &&
		    (!k->shares || c->from.n) &&
		    !has_twin(f, c, runner->call_write->session))
			rival = MAX(rival, c->ended);
		if (k->fit.timing && (c->flags & CALL_WRITE_WHOLE))
			replaced = MAX(replaced, c->started);
	}
	return rival > replaced &&
	       !(runner->call_write->flags & CALL_WRITE_DECLARED);
}

/* One copy may claim both a file and its folder. */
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

/* It fills some folder above, in which anyone may have been editing. */
static bool is_loose(const struct finder *f, const struct candidate *k)
{
	return (k->call_write->flags & CALL_WRITE_GUESS) ||
	       (k->path->above && !(k->call_write->flags & CALL_WRITE_FOLDER) &&
		!delta_is_new(f->d));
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
		const struct call_write *c = k->call_write;

		if (c->session != runner->call_write->session ||
		    (!k->fit.timing && !k->chosen))
			continue;
		saw_birth |= (c->flags &
			      (CALL_WRITE_WHOLE | CALL_WRITE_DECLARED)) != 0;
		saw_birth |= c->scope == SCOPE_TREE && c->from.n &&
			     k->fit.timing == TIMING_COVERS;
		replaced |= (c->flags & CALL_WRITE_WHOLE) != 0;
		if ((c->flags & CALL_WRITE_LITERAL) ||
		    (k != runner && !ran_alongside(k, runner)) ||
		    (!at_end && only_appends(c)))
			continue;
		candidate_choose(f, k);
		rest.call_write = runner->call_write;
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

void indirect_writes_assign(struct finder *f, const struct delta_file *file,
			    struct candidate *runner, bool spelled)
{
	bool contested = is_contested(f, runner), known[2] = { 0 };
	const struct delta_line *added = f->d->lines.v;
	struct line_author rest[2];

	for (size_t i = file->first; i < file->end; i++) {
		struct line_author *line = &f->a->lines[i];
		bool at_end = added[file->end - 1].line - added[i].line ==
			      file->end - 1 - i;

		if (line->call_write || (spelled && !delta_has_words(f->d, i)))
			continue;
		if (!known[at_end])
			rest[at_end] = take_rest(f, runner, at_end);
		known[at_end] = true;
		if (rest[at_end].call_write && !contested)
			*line = rest[at_end];
		else if (candidate_has_part(runner,
					    candidate_share(f, runner, i)))
			*line = (struct line_author){
				.call_write = runner->call_write,
				.doubtful = rest[at_end].doubtful
			};
		else
			continue;
		candidate_choose(f, runner);
	}
}

/* The pipes since `from` that may have made a line above one of `below`. */
static struct line_author take_past(struct finder *f, int64_t from,
				    int64_t below)
{
	struct line_author past = { .first_pipe = f->a->pipes.n,
				    .doubtful = true };

	EACH (it, f->here) {
		const struct call_write *c = (*it)->call_write;

		if (!is_opaque(*it) || !c->from.n || c->ended == NEVER ||
		    c->started < from ||
		    (only_appends(c) && c->started > below))
			continue;
		candidate_choose(f, *it);
		past.call_write = c;
		PUSH(f->a->pipes, c);
	}
	past.end_pipe = f->a->pipes.n;
	return past;
}

void indirect_writes_assign_past(struct finder *f,
				 const struct delta_file *file)
{
	int64_t replaced = 0, below = NEVER;
	struct line_author past;
	bool known = false;

	EACH (k, f->here)
		if ((*k)->fit.timing &&
		    ((*k)->call_write->flags & CALL_WRITE_WHOLE))
			replaced = MAX(replaced, (*k)->call_write->started);
	for (size_t i = file->end; i-- > file->first;) {
		struct line_author *line = &f->a->lines[i];

		if (line->call_write && line->call_write->started < below) {
			below = line->call_write->started;
			known = false;
		}
		if (line->call_write || !delta_has_words(f->d, i))
			continue;
		if (!known)
			past = take_past(f, replaced, below);
		known = true;
		*line = past;
	}
}
