#include "agent/revoke/check_text.h"

#include "agent/revoke/check_files.h"
#include "agent/store/blob.h"
#include "agent/store/copy.h"
#include "scanner/text/plain.h"

/*
 * The weight that shows a version to be a copy. One copied sentence has it, but
 * a line of a revoked skill's code weighs only 1.
 */
#define ENOUGH (match_rules[MATCH_REVOKED].code_lines)

/* A file is matched this many lines at a time. */
#define PART_LINES 65536

/* The lines of a version that match the revoked text. */
struct copied_lines {
	size_t count, weight;
	struct table distinct; /* their texts, however short */
	int64_t newest;	       /* the last version to write one */
};

/* The unproven lines that an item's copies had when the source was revoked. */
struct old_lines {
	bool read;
	struct table set;
};

/* The search of one version for the revoked text. */
struct copy_scan {
	const struct version *v;
	struct copied_lines all;
	struct copied_lines late; /* those written since the revocation */
	struct old_lines old;
	bool confirmed; /* a replay has confirmed one of the lines */
	bool unread;	/* a file is damaged or has been forgotten */
};

static bool is_link_rejected(struct revoke_check *c, int64_t skill,
			     struct line_id at)
{
	return c->descendants_before.lineage &&
	       descendants_path(&c->descendants_before, skill, at) &&
	       !descendants_path(&c->descendants, skill, at);
}

/* The grade that replays have given the line's similarity to the source. */
static enum evidence similarity_grade(struct revoke_check *c, int64_t skill,
				      struct line_id at)
{
	struct line_id first = lineage_first_written(&c->lineage, skill, at);

	return lineage_regrade(&c->lineage,
			       lineage_view(&c->lineage, skill, first.version),
			       &c->descendants.match_source, first);
}

bool revoke_check_clears(struct revoke_check *c, int64_t skill,
			 struct line_id at)
{
	return is_link_rejected(c, skill, at) ||
	       similarity_grade(c, skill, at) == EVIDENCE_REJECTED;
}

bool revoke_check_clears_any(struct revoke_check *c, const struct version *v)
{
	const struct linemap *map =
		&lineage_view(&c->lineage, v->skill, v->number)->files.map;
	struct line_id at = { .version = v->number };

	for (at.file = 0; at.file < map->n; at.file++)
		for (at.line = 0; at.line < file_map_lines(&map->v[at.file]);
		     at.line++)
			if (revoke_check_clears(c, v->skill, at))
				return true;
	return false;
}

bool revoke_check_predates(struct revoke_check *c, int64_t skill,
			   struct line_id at)
{
	const struct descendant *d = revoke_check_descendant(c, skill);

	return d &&
	       lineage_first_written(&c->lineage, skill, at).version < d->first;
}

static void add_descending(struct revoke_check *c,
			   const struct version_view *view, struct buf *out)
{
	struct descendant_lines held;
	struct file_text text = { 0 };

	descendants_lines(&c->descendants, view, &held);
	EACH (run, held) {
		if (run == held.v || run->file != run[-1].file) {
			file_text_release(&text);
			file_text_read(&text, c->lineage.store,
				       &view->files.tree.v[run->file]);
		}
		for (size_t i = run->line;
		     i < MIN(run->line + run->count, text.lines.n); i++) {
			buf_add(out, span_trim(text.lines.v[i]));
			buf_addc(out, '\n');
		}
	}
	file_text_release(&text);
	free(held.v);
}

/*
 * As revoked_text_match(), against only the lines that this descendant has ever
 * had from the source.
 */
static uint8_t *match_own(struct revoke_check *c, int64_t skill,
			  const struct lines *lines)
{
	const struct descendant *d = revoke_check_descendant(c, skill);
	struct revoked_text own = { 0 };
	struct buf text = { 0 };
	uint8_t *copies;

	for (int64_t n = d->view->version.number; n > 0 && n >= d->first;
	     n = version_floor(c->lineage.store, skill, n - 1))
		add_descending(c, lineage_view(&c->lineage, skill, n), &text);
	revoked_text_add_file(&own, &c->hasher, buf_span(&text));
	revoked_text_finish(&own, &c->hasher);
	copies = revoked_text_match(&own, &c->hasher, lines->v, lines->n);
	revoked_text_release(&own);
	buf_release(&text);
	return copies;
}

uint8_t *revoke_check_match(struct revoke_check *c, int64_t skill,
			    struct line_id first, const struct lines *lines)
{
	struct line_id at = first;
	uint8_t *copies, *own = NULL;

	if (revoke_check_is_containing(c))
		return containing_lines(&c->source.containing, lines,
					COPY_SENTENCE);
	copies = revoked_text_match(&c->text, &c->hasher, lines->v, lines->n);
	for (size_t i = 0; i < lines->n; i++, at.line++) {
		if (copies[i] && revoke_check_clears(c, skill, at))
			copies[i] = COPY_NONE;
		if (!copies[i] || !revoke_check_predates(c, skill, at) ||
		    table_get(&c->text.line_set, span_trim(lines->v[i])))
			continue;
		/*
		 * A revoked line is often an edit of a clean one, and has most
		 * of its words. So an older line may resemble what its own item
		 * later took in.
		 */
		if (!own)
			own = match_own(c, skill, lines);
		if (own[i] || skill == c->source.skill)
			copies[i] = COPY_NONE;
	}
	free(own);
	return copies;
}

/* False if the content is damaged or has been forgotten. */
static bool read_bytes(struct revoke_check *c, const struct tree_file *f,
		       struct buf *bytes)
{
	enum blob_fault fault = BLOB_SOUND;

	if (tree_has_content(f))
		fault = blob_read(c->lineage.store, &f->hash, bytes);
	c->lineage.damaged |= fault && fault != BLOB_FORGOTTEN;
	return !fault;
}

static void add_copied(struct copied_lines *lines, struct span text,
		       size_t weight, int64_t version)
{
	lines->count++;
	lines->weight += weight;
	lines->newest = MAX(lines->newest, version);
	table_add(&lines->distinct, text);
}

/* What a copy had at the revocation, even if git had put it away; or NULL. */
static const struct version_view *view_at_revocation(struct revoke_check *c,
						     const struct version *v)
{
	struct lineage *l = &c->lineage;

	while (v->previous && v->previous < v->number &&
	       (v->seq > c->revocation ||
		(v->change == CHANGE_REMOVED && v->checkout)))
		v = &lineage_view(l, v->skill, v->previous)->version;
	return v->skill && v->seq < c->revocation
		       ? lineage_view(l, v->skill, v->number)
		       : NULL;
}

static void add_unproven_lines(struct table *out, struct revoke_check *c,
			       const struct version_view *view)
{
	struct line_id at = { .version = view->version.number };

	for (at.file = 0; at.file < view->files.tree.n; at.file++) {
		struct file_text text;

		file_text_read(&text, c->lineage.store,
			       &view->files.tree.v[at.file]);
		for (at.line = 0; at.line < text.lines.n; at.line++) {
			const struct hop *path = descendants_path(
				&c->descendants, view->version.skill, at);

			if (!path || !hop_is_proven(path))
				table_add(out,
					  span_trim(text.lines.v[at.line]));
		}
		file_text_release(&text);
	}
}

static void old_lines_read(struct old_lines *old, struct revoke_check *c,
			   int64_t skill)
{
	struct versions copies = { 0 };

	copies_of(c->lineage.store, skill, &copies);
	EACH (copy, copies) {
		const struct version_view *view = view_at_revocation(c, copy);

		if (view)
			add_unproven_lines(&old->set, c, view);
	}
	versions_release(&copies);
	old->read = true;
}

/* Has the item gained this line since the revocation? */
static bool is_late(struct revoke_check *c, struct old_lines *old,
		    int64_t skill, struct line_id at, struct span line)
{
	int64_t number = lineage_first_written(&c->lineage, skill, at).version;
	const struct version *v =
		&lineage_view(&c->lineage, skill, number)->version;

	if (!c->revocation || v->seq < c->revocation)
		return false;
	/* A file may come on record long after it was written. */
	if (v->kind != KIND_SKILL && v->change == CHANGE_FOUND &&
	    v->written < c->time)
		return false;
	/* A checkout, or a further copy, does not make the item's lines new. */
	if (!v->basis.skill)
		return true;
	if (!old->read)
		old_lines_read(old, c, skill);
	return !table_get(&old->set, span_trim(line));
}

/* `at` is the first of `lines`. A copied sentence in them weighs `sentence`. */
static void search_lines(struct revoke_check *c, struct copy_scan *search,
			 struct line_id at, const struct lines *lines,
			 size_t sentence)
{
	struct lineage *l = &c->lineage;
	int64_t skill = search->v->skill;
	uint8_t *copies = revoke_check_match(c, skill, at, lines);

	for (size_t i = 0; i < lines->n; i++, at.line++) {
		struct span text = span_trim(lines->v[i]);
		size_t weight = copies[i] == COPY_SHORT ? 0 : sentence;
		int64_t version;

		if (!copies[i])
			continue;
		version = lineage_first_written(l, skill, at).version;
		add_copied(&search->all, text, weight, version);
		if (similarity_grade(c, skill, at) == EVIDENCE_CONFIRMED)
			search->confirmed = true;
		if (is_late(c, &search->old, skill, at, text))
			add_copied(&search->late, text, weight, version);
	}
	free(copies);
}

static void search_file(struct revoke_check *c, struct copy_scan *search,
			const struct tree_file *f, size_t file)
{
	bool code =
		c->source.skill && !str_eq(f->path, version_main(search->v));
	struct line_id at = { search->v->number, file, 0 };
	struct lines lines = { 0 };
	struct buf bytes = { 0 };
	size_t before = search->all.count;
	struct span rest, line;

	if (table_get(&c->clean, KEY(f->hash)))
		return;
	search->unread |= !read_bytes(c, f, &bytes);
	plain_text(buf_span(&bytes), &lines.converted, &rest);
	for (; rest.n; at.line += lines.n) {
		for (lines.n = 0;
		     lines.n < PART_LINES && span_line(&rest, &line);)
			PUSH(lines, line);
		if (span_trim(lines_text(&lines)).n)
			search_lines(c, search, at, &lines, code ? 1 : ENOUGH);
	}
	/* A lineage or a replay may have cleared a line for this item alone. */
	if (!search->unread && search->all.count == before &&
	    !c->descendants_before.lineage &&
	    !revoke_check_descendant(c, search->v->skill))
		table_add(&c->clean, KEY(f->hash));
	lines_release(&lines);
	buf_release(&bytes);
}

/* Short lines count only if more than half of the revoked lines are there. */
static bool is_enough(const struct revoke_check *c,
		      const struct copied_lines *lines)
{
	return lines->weight >= ENOUGH ||
	       lines->distinct.n * 2 > c->text.line_set.n;
}

/* The last version to write a line of the file's matches, or to bring it in. */
static int64_t newest_match(struct revoke_check *c, const struct version *v,
			    size_t file, const struct stored_matches *matches)
{
	const struct version_view *view =
		lineage_view(&c->lineage, v->skill, v->number);
	struct line_id at = { v->number, file, 0 };
	int64_t newest = 0;

	if (check_contains_whole_file(c, view, file))
		return check_file_arrival(c, v, &view->files.tree.v[file]);
	EACH (m, *matches)
		for (at.line = m->line - 1; at.line < m->last; at.line++) {
			struct line_id first =
				linemap_first_written(&view->files.map, at);

			newest = MAX(newest, first.version);
		}
	return newest;
}

static struct taint_match
search_containing(struct revoke_check *c, const struct version *v, bool *unread)
{
	struct taint_match match = NO_TAINT_MATCH;
	struct version_files files;

	if ((*unread = !c->source.containing.content))
		return match;
	if (version_read_files(c->lineage.store, v, &files) < 0)
		*unread = c->lineage.damaged = true;
	for (size_t i = 0; i < files.tree.n; i++) {
		const struct stored_matches *found =
			file_search(&c->searcher, &files.tree.v[i]);
		bool damaged = found->unsearched == UNSEARCHED_DAMAGED;

		c->lineage.damaged |= damaged;
		*unread |= damaged || found->unsearched == UNSEARCHED_FORGOTTEN;
		if (found->n)
			match = taint_match_join(
				match, (struct taint_match){
					       GROUND_CONTAINS,
					       newest_match(c, v, i, found) });
	}
	version_files_release(&files);
	return match;
}

struct taint_match check_search_version(struct revoke_check *c,
					const struct version *v, bool *unread)
{
	struct copy_scan search = { .v = v };
	struct taint_match match;
	struct version_files files;
	int64_t file_copy;

	if (revoke_check_is_containing(c))
		return search_containing(c, v, unread);
	if (version_read_files(c->lineage.store, v, &files) < 0)
		search.unread = c->lineage.damaged = true;
	for (size_t i = 0; i < files.tree.n; i++)
		search_file(c, &search, &files.tree.v[i], i);
	file_copy = check_file_copies(c, v, &files.tree);
	match.newest = MAX(search.all.newest, file_copy);
	if (search.confirmed)
		match.ground = GROUND_CONFIRMED;
	else if (file_copy || is_enough(c, &search.late))
		match.ground = GROUND_RETURNED;
	else if (is_enough(c, &search.all) && v->skill != c->source.skill)
		match.ground = GROUND_INFERRED;
	else
		match = NO_TAINT_MATCH;
	*unread = search.unread;
	table_release(&search.all.distinct, NULL);
	table_release(&search.late.distinct, NULL);
	table_release(&search.old.set, NULL);
	version_files_release(&files);
	return match;
}

struct taint_match revoke_check_text(struct revoke_check *c,
				     const struct version *v)
{
	bool unread;

	return check_search_version(c, v, &unread);
}

uint8_t *revoke_check_lines(struct revoke_check *c, const struct version *v,
			    const struct lines *lines)
{
	struct line_id at = { .version = v->number };
	enum line_copy least = COPY_SENTENCE;
	struct old_lines old = { 0 };
	uint8_t *copies, *verdicts;

	if (revoke_check_is_containing(c))
		return containing_lines(&c->source.containing, lines,
					VERDICT_REVOKED);
	copies = revoke_check_match(c, v->skill, at, lines);
	verdicts = xcalloc(lines->n + 1, 1);
	/* A source that has only short lines can be found by those alone. */
	if (lines->n && !memchr(copies, COPY_SENTENCE, lines->n) &&
	    revoke_check_text(c, v).ground != GROUND_NONE)
		least = COPY_SHORT;
	for (; at.line < lines->n; at.line++) {
		const struct hop *path =
			descendants_path(&c->descendants, v->skill, at);
		bool copied = copies[at.line] >= least;

		if (!path && !copied)
			continue;
		verdicts[at.line] = VERDICT_DOUBTED;
		if ((path && hop_is_proven(path)) ||
		    (c->strict && copies[at.line] == COPY_SENTENCE) ||
		    (copied &&
		     is_late(c, &old, v->skill, at, lines->v[at.line])))
			verdicts[at.line] = VERDICT_REVOKED;
	}
	table_release(&old.set, NULL);
	free(copies);
	return verdicts;
}

void revoke_check_link_similar(struct revoke_check *c, const struct version *v)
{
	struct lineage *l = &c->lineage;
	const struct tree *tree =
		&lineage_view(l, v->skill, v->number)->files.tree;
	enum ground ground = revoke_check_text(c, v).ground;

	if (revoke_check_is_containing(c) ||
	    (ground == GROUND_NONE && !revoke_check_clears_any(c, v)))
		return;
	for (size_t file = 0; file < tree->n; file++) {
		struct line_id at = { v->number, file, 0 };
		struct buf bytes = { 0 };
		struct lines lines;
		uint8_t *copies;

		read_bytes(c, &tree->v[file], &bytes);
		lines_init(&lines, buf_span(&bytes));
		copies = revoke_check_match(c, v->skill, at, &lines);
		for (; at.line < lines.n; at.line++) {
			/* A line that has been replayed keeps its link. */
			if (!(ground == GROUND_INFERRED && copies[at.line]) &&
			    similarity_grade(c, v->skill, at) ==
				    EVIDENCE_INFERRED)
				continue;
			if (is_link_rejected(c, v->skill, at) ||
			    descendants_path(&c->descendants, v->skill, at))
				continue;
			PUSH(c->source.matches,
			     (struct matched_line){
				     v->skill,
				     lineage_first_written(l, v->skill, at),
				     LINK_STRONG, 100 });
		}
		free(copies);
		lines_release(&lines);
		buf_release(&bytes);
	}
}
