#include "agent/attribute/ledger.h"

#include "agent/attribute/explained.h"
#include "agent/record/locator.h"
#include "agent/store/blob.h"
#include "agent/store/select.h"
#include "scanner/base/path.h"
#include "scanner/text/fingerprint.h"

/* One file that the version changed. */
struct changed_file {
	char *path;
	int64_t before, after;
	const struct delta_file *lines; /* NULL if the file is gone */
};

/*
 * Follows the rows from `first` on, back from the file's new content, and adds
 * them to l->matched. Returns whether they lead to the old content, so that
 * nobody else wrote in between.
 */
static bool trace_back(struct ledger *l, size_t first, const struct delta *d,
		       const struct changed_file *c)
{
	const struct ledger_row *newest = NULL;
	int64_t wanted = c->after;
	bool complete = false;

	for (size_t i = first; i < l->rows.n; i++) {
		const struct ledger_row *row = &l->rows.v[i];
		/* The same content may come back later, from another writer. */
		bool timely =
			(row->at.time >= d->previous.written - CLOCK_TICK &&
			 row->at.time <= d->version.time + LEDGER_LAG) ||
			llabs(row->arrived - d->version.written) <= LEDGER_LAG;

		if (row->used ? row->used != d->version.seq : !timely)
			continue;
		/* Archiving a merged skill makes two rows. */
		if (newest && !c->after && !row->after &&
		    row->before == newest->before &&
		    newest->at.time - row->at.time <= LEDGER_LAG) {
			PUSH(l->matched, i);
		} else if (!complete && row->after == wanted) {
			PUSH(l->matched, i);
			newest = newest ? newest : row;
			wanted = row->before;
			complete = wanted == c->before || !wanted;
		}
	}
	return complete;
}

/* Is one of the matched rows, from index `from` on, of this session? */
static bool has_session(const struct ledger *l, size_t from, int64_t session)
{
	for (size_t i = from; i < l->matched.n; i++)
		if (l->rows.v[l->matched.v[i]].session == session)
			return true;
	return false;
}

/*
 * Gives a file's lines to the row that explains it. A line keeps a call of the
 * same session, which says more; another session's call yields to the hashes.
 */
static void assign_file(struct ledger *l, struct authorship *a,
			struct recorder *r, struct delta *d,
			const struct changed_file *c)
{
	size_t first = l->rows.n, from = l->matched.n;
	const struct ledger_row *row;
	struct call_write *call_write;
	bool complete, spelled = false;

	ledger_rows_on_path(r->store, c->path, &l->rows);
	explained_amend_ledger_rows(r->explained, &l->rows);
	complete = trace_back(l, first, d, c);
	if (l->matched.n == from)
		return;
	row = &l->rows.v[l->matched.v[from]];
	call_write = xmalloc(sizeof(*call_write));
	*call_write = (struct call_write){ .id = INT64_MAX,
					   .session = row->session,
					   .at = row->at,
					   .started = row->at.time,
					   .ended = row->at.time,
					   .arrived = row->arrived };
	PUSH(l->call_writes, call_write);
	authorship_read_lines(a, r, d);
	/* If the transcript shows what the session added, that is all. */
	for (size_t i = c->lines ? c->lines->first : 0;
	     c->lines && i < c->lines->end; i++)
		spelled |=
			a->lines[i].call_write &&
			has_session(l, from, a->lines[i].call_write->session);
	for (size_t i = c->lines ? c->lines->first : 0;
	     c->lines && i < c->lines->end; i++) {
		const struct call_write *call = a->lines[i].call_write;

		if (!call || (complete && !has_session(l, from, call->session)))
			a->lines[i] = (struct line_author){
				.call_write = call_write,
				.doubtful = !complete,
				.older = !complete &&
					 d->version.change == CHANGE_FOUND &&
					 spelled
			};
	}
}

static void choose_writer(struct ledger *l, struct authorship *a,
			  const struct delta *d)
{
	const struct call_write *newest = l->call_writes.v[0];
	bool has_lines = false;

	EACH (call_write, l->call_writes)
		if ((*call_write)->started > newest->started)
			newest = *call_write;
	for (size_t i = 0; a->last && i < d->lines.n; i++)
		has_lines |= a->lines[i].call_write == a->last;
	/* Keep a later call that the ledger does not see, as in a shell. */
	if (has_lines && a->last->started > newest->started &&
	    !has_session(l, 0, a->last->session))
		return;
	a->last = newest;
	EACH (i, l->matched)
		if (!l->last && l->rows.v[*i].at.offset == newest->at.offset)
			l->last = &l->rows.v[*i];
}

/*
 * Makes sources of the files of the skill that a row is about, as they were at
 * `time`. Returns the skill's number, or 0 if none is on record at that place.
 */
static int64_t add_merged_skill(struct ledger *l, struct recorder *r,
				const struct ledger_row *row, int64_t time)
{
	struct source s = { .at = { row->at.transcript, row->at.offset,
				    time } };
	struct version enclosing = { 0 }, v = { 0 };
	struct version_files files = { 0 };
	int64_t room = ADDED_TEXT_MAX, skill = 0;

	if (select_enclosing(r->store, row->path, &enclosing) &&
	    str_eq(path_below(row->path, enclosing.path), SKILL_FILE) &&
	    version_live_at(r->store, enclosing.skill, time, &v) &&
	    version_read_files(r->store, &v, &files) == 0)
		skill = v.skill;
	EACH (f, files.tree) {
		struct buf content = { 0 }, fingerprint = { 0 };
		char *path;

		/* A skill's files may be a whole program. */
		if (!tree_has_content(f) || f->size > room)
			continue;
		room -= f->size;
		if (blob_read(r->store, &f->hash, &content) == 0)
			fingerprint_make(&fingerprint, &r->hasher,
					 buf_span(&content), span_of(""));
		buf_release(&content);
		if (!fingerprint.n) {
			buf_release(&fingerprint);
			continue;
		}
		PUSH(l->fingerprints, fingerprint);
		/* Negative, since a stored fingerprint has an id above 0. */
		s.fingerprint = -(int64_t)l->fingerprints.n;
		path = path_join(enclosing.path, f->path);
		s.place = place_of(r, &(struct input){ SOURCE_SKILL, path });
		str_set(&s.place.skill_file, path);
		PUSH(l->files, s);
		free(path);
	}
	version_files_release(&files);
	version_release(&v);
	version_release(&enclosing);
	return skill;
}

static int64_t hash_of(const struct tree_file *f)
{
	return f ? digest_short(&f->hash) : 0;
}

void ledger_find(struct ledger *l, struct authorship *a, struct recorder *r,
		 struct delta *d)
{
	const char *old_path = d->previous.path;
	struct version_files before = { 0 };
	struct ledger_rows merged = { 0 };
	struct tree_pair at = { 0 };
	struct table by_name = { 0 };

	if (!ledger_rows_exist(r->store))
		return;
	if (d->previous.skill)
		version_read_files(r->store, &d->previous, &before);
	EACH (f, d->files)
		if (f->file)
			table_put(&by_name, span_of(f->file->path), f);
	while (tree_next_pair(&at, &before.tree, &d->after.tree)) {
		const char *name = (at.b ? at.b : at.a)->path;
		struct changed_file c = { version_file_path(&d->version, name),
					  hash_of(at.a), hash_of(at.b),
					  table_get(&by_name, span_of(name)) };

		if (c.before != c.after)
			assign_file(l, a, r, d, &c);
		free(c.path);
	}
	/* To a ledger, a move is the removal of the old main file. */
	if (old_path && !str_eq(old_path, d->version.path)) {
		struct changed_file c = {
			.path = version_file_path(&d->previous, SKILL_FILE),
			.before = hash_of(tree_main(&before.tree))
		};

		assign_file(l, a, r, d, &c);
		free(c.path);
	}
	table_release(&by_name, NULL);
	version_files_release(&before);

	EACH (i, l->matched)
		explained_set_ledger_row(r->explained, &l->rows.v[*i],
					 d->version.seq);
	if (l->call_writes.n)
		choose_writer(l, a, d);
	if (l->last && d->lines.n)
		ledger_rows_merged_into(r->store, l->last, &merged);
	/*
	 * A skill has a row for each place, and may be on record at only one.
	 */
	EACH (row, merged) {
		struct merged_skill *m;

		if (row == merged.v || !str_eq(row->skill, row[-1].skill))
			PUSH(l->merged,
			     (struct merged_skill){ xstrdup(row->skill), 0 });
		m = &l->merged.v[l->merged.n - 1];
		if (!m->skill)
			m->skill =
				add_merged_skill(l, r, row, d->version.written);
	}
	ledger_rows_release(&merged);
}

void ledger_get_fingerprint(const struct ledger *l, struct store *s,
			    const struct source *source, struct buf *out)
{
	buf_resize(out, 0);
	if (source->fingerprint >= 0)
		fingerprint_get(s, source->fingerprint, out);
	else
		buf_add(out,
			buf_span(&l->fingerprints.v[-source->fingerprint - 1]));
}

void ledger_add_sources(const struct ledger *l, struct store *s,
			int64_t session, struct sources *sources)
{
	struct buf ours = { 0 }, theirs = { 0 };

	if (!l->last || l->last->session != session)
		return;
	EACH (file, l->files) {
		struct source copy = *file;
		bool known = false;

		ledger_get_fingerprint(l, s, file, &ours);
		EACH (read, *sources)
			if (!known && str_eq(read->place.skill_file,
					     file->place.skill_file)) {
				fingerprint_get(s, read->fingerprint, &theirs);
				known = span_eq(buf_span(&ours),
						buf_span(&theirs));
			}
		if (known)
			continue;
		copy.place.locator = xstrdup(file->place.locator);
		copy.place.skill_file = xstrdup(file->place.skill_file);
		PUSH(*sources, copy);
	}
	buf_release(&ours);
	buf_release(&theirs);
}

static bool is_cited(const struct attribution *a, int64_t skill)
{
	EACH (c, a->citations)
		if (skill && a->sources.v[c->source].skill == skill)
			return true;
	return false;
}

void ledger_describe(const struct ledger *l, struct attribution *a)
{
	struct writer *w = &a->writer;
	bool any = false;

	if (!l->last)
		return;
	str_set(&w->actor, l->last->actor);
	str_set(&w->action, *l->last->action ? l->last->action : NULL);
	EACH (i, l->matched)
		if (*l->rows.v[*i].merged_into)
			str_set(&w->merged_into, l->rows.v[*i].merged_into);
	/*
	 * A merge may fill a skill in several versions, each from other skills.
	 * So name those whose lines are cited, or all if none is.
	 */
	EACH (m, l->merged)
		any |= is_cited(a, m->skill);
	EACH (m, l->merged)
		if (!any || is_cited(a, m->skill))
			strings_add(&w->merged_from, m->name);
}

void ledger_release(struct ledger *l)
{
	ledger_rows_release(&l->rows);
	free(l->matched.v);
	EACH (call_write, l->call_writes)
		free(*call_write);
	free(l->call_writes.v);
	EACH (m, l->merged)
		free(m->name);
	free(l->merged.v);
	sources_release(&l->files);
	EACH (fingerprint, l->fingerprints)
		buf_release(fingerprint);
	free(l->fingerprints.v);
}
