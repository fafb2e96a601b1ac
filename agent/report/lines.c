/* Joins what the lines of an item do to where they came from. */
#include "agent/report/judge.h"

#include "agent/lineage/trace.h"
#include "agent/store/blob.h"
#include "agent/store/copy.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

#define ANY_SOURCE (ORIGIN_NONE - 1)
#define NOT_THE_USER (ANY_SOURCE & ~(1U << SOURCE_USER))

struct stored_lines {
	struct buf bytes;
	struct lines lines;
	enum blob_fault fault;
};

struct known_hits {
	struct hits hits;
	struct digest tree; /* of the item that they were found in */
	char *file;
};

/* The judging of one file of the version. */
struct judged_file {
	struct judge *j;
	const struct tree_file *file;
	struct table texts; /* of struct stored_lines, by hash */
	struct map flagged; /* the lines that have a warning or an error */
};

/* One line of a hit. */
struct hit_line {
	struct span text; /* trimmed */
	struct trace trace;
};

/* The judging of one hit. */
struct judged_hit {
	struct judged_file *f;
	const struct rule *rule;
	VEC(struct hit_line) lines;
	struct buf text; /* of them all, with continued lines joined */
	const struct version_view *written; /* in whichever copy */
	bool shipped;			    /* by a pack */
	bool merely_found;
};

static void stored_lines_free(void *value)
{
	struct stored_lines *t = value;

	lines_release(&t->lines);
	buf_release(&t->bytes);
	free(t);
}

static const struct stored_lines *load(struct judged_file *f,
				       const struct tree_file *file)
{
	struct stored_lines *t = table_get(&f->texts, digest_span(&file->hash));

	if (t)
		return t;
	t = xcalloc(1, sizeof(*t));
	t->fault = blob_read(f->j->out->store, &file->hash, &t->bytes);
	f->j->lineage.damaged |= t->fault && t->fault != BLOB_FORGOTTEN;
	lines_init(&t->lines, buf_span(&t->bytes));
	table_put(&f->texts, digest_span(&file->hash), t);
	return t;
}

/* A line of any version, without its end. Empty if it cannot be had. */
static struct span text_at(struct judged_file *f,
			   const struct version_view *view, struct line_id at)
{
	const struct tree *tree = &view->files.tree;
	const struct stored_lines *t;

	if (at.file >= tree->n || !tree_has_content(&tree->v[at.file]))
		return span_of("");
	t = load(f, &tree->v[at.file]);
	if (at.line >= t->lines.n)
		return span_of("");
	return line_text(at.line ? t->lines.v[at.line]
				 : utf8_skip_bom(t->lines.v[0]));
}

/* A line that was put back unchanged is as old as its first appearance. */
static struct line_id first_appearance(struct judged_file *f, struct line_id at,
				       struct span text)
{
	struct judge *j = f->j;
	struct line_id earlier = at;

	while (lineage_step_back(&j->lineage, j->skill->skill, &earlier) &&
	       span_eq(span_trim(text_at(f, judge_view(j, earlier.version),
					 earlier)),
		       text))
		at = earlier;
	return at;
}

static bool is_item(const struct cited *source)
{
	return source->skill || source->kind == SOURCE_SKILL;
}

/*
 * Is it only by a tool's word that the text is from this page or file, or may a
 * relay have added to it? The line is then judged as the go-between's too.
 */
static bool is_claimed(const struct origin *o)
{
	const struct input *by = &o->source->through;

	if (by->kind == SOURCE_TOOL)
		return o->source->claimed;
	return by->kind != SOURCE_USER &&
	       (o->link != LINK_STRONG || o->score < 100);
}

static bool has_kind(const struct origin *o, unsigned kinds)
{
	return kinds & 1U << o->source->kind ||
	       (is_claimed(o) && kinds & 1U << o->source->through.kind);
}

static bool rule_trusts(const struct rule *r, const struct origin *o)
{
	return strings_match(&r->trusted, is_claimed(o)
						  ? o->source->through.locator
						  : o->source->locator);
}

/* A file of the item's own repository is no outside text. */
static bool is_from_outside(const struct judged_hit *h, const struct hop *path)
{
	const struct cited *s = path->origin.source;
	const char *top = h->f->j->skill->work_tree;

	return !h->shipped && hop_is_taken(&h->f->j->lineage, path) &&
	       !(is_item(s) && path->origin.hidden) &&
	       !(s->kind == SOURCE_FILE && !is_claimed(&path->origin) && top &&
		 !path_holds_home(top) && path_below(s->locator, top));
}

/*
 * The path to the first source of these kinds that the rule does not trust, or
 * NULL. An item counts only if all the sources are items, and never for a line
 * that was merely found: published skills share much of their text.
 */
static const struct hop *find_source(const struct judged_hit *h, unsigned kinds,
				     bool outside_only)
{
	bool found =
		h->merely_found && (outside_only || !h->rule->judges_existing);

	EACH (line, h->lines) {
		bool ends_in_item = !found;

		EACH (it, line->trace) {
			const struct cited *s = it->path->origin.source;

			ends_in_item &= is_item(s) || (outside_only && s->bulk);
		}
		EACH (it, line->trace) {
			const struct cited *s = it->path->origin.source;

			if (has_kind(&it->path->origin, kinds) &&
			    (!is_item(s) || ends_in_item) &&
			    (!outside_only || is_from_outside(h, it->path)) &&
			    !rule_trusts(h->rule, &it->path->origin))
				return it->path;
		}
	}
	return NULL;
}

/* Is the line as it was when the path's source was cited for it? */
static bool is_unedited(struct judged_hit *h, const struct hit_line *line,
			const struct hop *path)
{
	return span_eq(
		span_trim(text_at(h->f, path->citing_skill, path->origin.at)),
		line->text);
}

static enum vouch vouches(struct judged_hit *h, const struct hop *path)
{
	return source_vouches(
		&h->f->j->out->cache->vouching, path->origin.source,
		path->citing_skill->version.time, h->rule, buf_span(&h->text));
}

/* Does the trail go on from the item that `path` leads to? */
static bool goes_on(const struct trace *t, const struct hop *path)
{
	EACH (it, *t)
		if (it->path->before &&
		    it->path->before->origin.source->skill ==
			    path->origin.source->skill &&
		    !it->path->origin.source->bulk)
			return true;
	return false;
}

/* Did the session also read the line elsewhere, as fully as in the prompt? */
static bool has_rival(const struct judged_hit *h, const struct trace *t,
		      const struct hop *prompt)
{
	EACH (it, *t) {
		const struct origin *o = &it->path->origin;

		if (o->source->kind != SOURCE_USER && !o->hidden &&
		    o->link == LINK_STRONG &&
		    o->score >= prompt->origin.score &&
		    is_from_outside(h, it->path) &&
		    !(o->source->skill && goes_on(t, it->path)) &&
		    !rule_trusts(h->rule, o))
			return true;
	}
	return false;
}

/* Once the prompt has expired, only lines that it had in full still count. */
static bool was_typed(struct judged_hit *h)
{
	size_t whole = 0;
	bool typed = false;

	EACH (line, h->lines) {
		bool is_whole = false;

		EACH (it, line->trace) {
			const struct hop *path = it->path;
			enum vouch answer;

			if (path->origin.source->kind != SOURCE_USER ||
			    path->origin.hidden)
				continue;
			if (has_rival(h, &line->trace, path))
				return false;
			answer = vouches(h, path);
			typed |= answer == VOUCH_YES;
			is_whole |= answer == VOUCH_EXPIRED &&
				    path->link == LINK_STRONG &&
				    path->origin.score == 100 &&
				    is_unedited(h, line, path);
		}
		whole += is_whole;
	}
	return typed || whole == h->lines.n;
}

static bool is_trusted(struct judged_hit *h, const struct provenance *from)
{
	const struct strings *trusted = &h->rule->trusted;
	size_t unedited = 0;

	if (from->pack.source && strings_match(trusted, from->pack.source))
		return true;
	EACH (line, h->lines) {
		bool is = false;

		EACH (it, line->trace) {
			const struct origin *o = &it->path->origin;

			if (!rule_trusts(h->rule, o) ||
			    (h->shipped && !o->source->bulk))
				continue;
			if (vouches(h, it->path) == VOUCH_YES)
				return true;
			is |= is_unedited(h, line, it->path);
		}
		unedited += is;
	}
	return unedited == h->lines.n;
}

/* Do the rule's `origin`, `found`, `typed` and `trusted` leave a finding? */
static bool origin_fits(struct judged_hit *h, const struct provenance *from,
			const struct hop *source, const struct hop *raising)
{
	const struct rule *r = h->rule;

	if (r->spares_typed && !(r->origins & 1U << SOURCE_USER) &&
	    !h->shipped && was_typed(h))
		return false;
	if (source)
		return true;
	if (h->merely_found && !r->judges_existing)
		return false;
	if (!r->origins)
		return raising || !is_trusted(h, from);
	EACH (line, h->lines)
		if (line->trace.n)
			return false;
	return r->origins & ORIGIN_NONE;
}

/* Reads and traces the hit's lines. Returns the one that was written last. */
static struct line_id read_lines(struct judged_hit *h, const struct hit *hit)
{
	struct judge *j = h->f->j;
	struct line_id newest = { 0 };
	bool continued = true;

	EACH (number, hit->lines) {
		struct line_id at = { j->skill->number,
				      (size_t)(h->f->file -
					       j->view->files.tree.v),
				      *number - 1 };
		struct span text = text_at(h->f, j->view, at);
		struct hit_line line = { .text = span_trim(text) };

		if (!continued)
			buf_addc(&h->text, '\n');
		continued = span_ends(text, "\\");
		utf8_repair(&h->text, span_take(text, text.n - continued));
		at = linemap_first_written(&j->view->files.map, at);
		trace_one_line(&line.trace, &j->lineage, j->skill->skill, at);
		PUSH(h->lines, line);
		at = first_appearance(h->f, at, line.text);
		if (at.version > newest.version)
			newest = at;
	}
	return newest;
}

/* A note adds nothing to a graver finding on its line. */
static bool is_notable(const struct judged_file *f, const struct hit *hit)
{
	const struct pattern *notable = &hit->rule->notable;
	size_t at;

	return !map_get(&f->flagged, hit->line) &&
	       (!notable->codes.n ||
		pattern_search(notable, buf_span(&hit->statement), &at));
}

static void judge_hit(struct judged_file *file, const struct hit *hit)
{
	const struct rule *r = hit->rule;
	struct judge *j = file->j;
	struct judged_hit h = { .f = file, .rule = r };
	struct finding f = finding_of_hit(hit, file->file->path);
	struct line_id at = read_lines(&h, hit);
	const struct hop *source, *raising;
	struct strings lines = { 0 };

	f.written = at.version;
	h.written = lineage_written_in(&j->lineage, j->skill->skill, &at);
	h.merely_found = view_is_merely_found(h.written, &at);
	/* Earlier revisions are searched only where the level may hang on it.
	 */
	if (r->quiet == QUIET_NEVER && !r->outside_only)
		EACH (line, h.lines)
			PUSH(lines, span_dup(line->text));
	provenance_init(&f.from, &j->lineage, &j->out->cache->shipments,
			h.written, &at, &lines);
	h.shipped = f.from.pack.name;
	source = find_source(&h, r->origins & ANY_SOURCE, r->outside_only);
	raising = find_source(&h, r->raise & ANY_SOURCE, true);
	if (origin_fits(&h, &f.from, source, raising) &&
	    judge_writer_fits(j, r, &h.written->version)) {
		if (raising) {
			f.level = LEVEL_ERROR;
			source = raising;
		} else if (!source) {
			source = find_source(
				&h, NOT_THE_USER,
				f.from.arrival != ARRIVAL_INSTALL || h.shipped);
		}
		if (source)
			provenance_set_origin(&f.from, j->out->store, source);
		f.quiet = r->quiet && !is_notable(file, hit);
		judge_add(j, &f, h.written, buf_span(&hit->statement));
		if (f.level < LEVEL_NOTE)
			*map_at(&file->flagged, hit->line) = 1;
	} else {
		finding_release(&f);
	}
	EACH (line, h.lines)
		trace_release(&line->trace);
	free(h.lines.v);
	buf_release(&h.text);
	strings_release(&lines);
}

/* The version that gave the file its present content, in whichever copy. */
static const struct version_view *
file_written_in(struct judge *j, const struct tree_file *f, int64_t *own)
{
	const struct version_view *view = j->view;

	for (;;) {
		const struct version *v = &view->version;
		struct version_id id = { v->skill, v->previous };
		const struct version_view *before;

		if (v->skill == j->skill->skill)
			*own = v->number;
		if (!id.version)
			id = v->basis;
		if (!id.version)
			return view;
		before = lineage_view(&j->lineage, id.skill, id.version);
		if (before->version.seq >= v->seq ||
		    !tree_same_file(f, tree_find(&before->files.tree, f->path)))
			return view;
		view = before;
	}
}

/* A session may have taken such lines from anywhere, so assume the worst. */
void judge_whole_file(struct judge *j, const struct tree_file *file,
		      struct finding *f)
{
	const struct rule *r = f->rule;
	const struct version_view *view = file_written_in(j, file, &f->written);
	bool by_session;

	provenance_init(&f->from, &j->lineage, &j->out->cache->shipments, view,
			NULL, &(struct strings){ 0 });
	by_session = f->from.arrival == ARRIVAL_SESSION;
	/* The update changed the file, which may have had the line before. */
	if (f->from.arrival == ARRIVAL_UPDATE)
		f->from.arrival = ARRIVAL_INSTALL;
	if ((view_is_merely_found(view, NULL) && !r->judges_existing) ||
	    (r->outside_only && !by_session) ||
	    (f->from.pack.source &&
	     strings_match(&r->trusted, f->from.pack.source)) ||
	    !judge_writer_fits(j, r, &view->version)) {
		finding_release(f);
		return;
	}
	if (by_session && !f->line && r->raise & ANY_SOURCE)
		f->level = LEVEL_ERROR;
	judge_add(j, f, view, digest_span(&file->hash));
}

/* Has a session that had read outside text ever written to the item? */
static bool item_is_exposed(struct judge *j, const struct rule *r)
{
	struct store *s = j->out->store;
	const int64_t key[] = { copy_item(s, j->skill->skill),
				r - j->out->book->rules.v };
	uint64_t *known = map_at(&j->out->cache->exposed, hash_bytes(KEY(key)));
	struct versions history = { 0 };

	if (*known)
		return *known > 1;
	*known = 1;
	item_history(s, INT64_MAX, j->skill, INT64_MIN, INT64_MAX, &history);
	EACH (v, history) {
		struct attribution a = { 0 };
		struct writer w = { 0 };

		if (*known == 1)
			attribution_writer(s, v->skill, v->number, &w);
		if (w.harness)
			attribution_get(s, v->skill, v->number, &a);
		if (writer_was_exposed(&a, r))
			*known = 2;
		attribution_release(&a);
		writer_release(&w);
	}
	versions_release(&history);
	return *known > 1;
}

/* Could the rule give a finding that is wanted? Most items skip most rules. */
static bool may_apply(struct judge *j, const struct rule *r, bool recorded)
{
	const struct version_view *view = j->view;

	if (!recorded)
		return !r->outside_only && r->quiet == QUIET_NEVER &&
		       (!r->origins || r->origins & ORIGIN_NONE);
	/* Other rules apply regardless, so that copies share their hits. */
	if (r->quiet && !r->judges_existing &&
	    view_is_merely_found(view, NULL) && !view->version.previous &&
	    !view->attribution.citations.n)
		return false;
	if (j->out->quiet_rules || r->quiet < QUIET_UNLESS_EXPOSED)
		return true;
	return r->quiet == QUIET_UNLESS_EXPOSED && item_is_exposed(j, r);
}

static bool rule_applies(void *context, const struct rule *r, size_t first,
			 size_t last)
{
	const struct judge *j = context;

	(void)first;
	(void)last;
	return j->applies[r - j->out->book->rules.v];
}

void known_hits_free(void *value)
{
	struct known_hits *known = value;

	hits_release(&known->hits);
	free(known->file);
	free(known);
}

/* Picks the rules for a file, and makes a key of what decides if it has hits.
 */
static void prepare(struct judge *j, const char *file,
		    const struct digest *hash, bool recorded, struct buf *key)
{
	const struct rulebook *book = j->out->book;

	buf_add(key, digest_span(hash));
	EACH (r, book->rules) {
		bool *applies = &j->applies[r - book->rules.v];

		*applies = rule_is_about_lines(r) && judge_covers(j, r, file) &&
			   may_apply(j, r, recorded);
		buf_addc(key, *applies ? 'y' : 'n');
	}
	buf_addf(key, "%d", j->skill->kind);
}

/* A hit's excuse depends on the file's path, and on the item's other files. */
static const struct hits *recall(const struct judge *j, const struct buf *key,
				 const char *file)
{
	const struct known_hits *known =
		table_get(&j->out->cache->hits, buf_span(key));

	if (!known || known->hits.late)
		return NULL;
	if (known->hits.n && !(j->view && str_eq(known->file, file) &&
			       digest_eq(&known->tree, &j->skill->tree)))
		return NULL;
	return &known->hits;
}

static const struct hits *search(struct judge *j, const struct buf *key,
				 const char *file, struct span bytes)
{
	struct table *all = &j->out->cache->hits;
	struct known_hits *known = table_get(all, buf_span(key));

	if (known)
		hits_release(&known->hits);
	else
		table_put(all, buf_span(key),
			  known = xcalloc(1, sizeof(*known)));
	str_set(&known->file, file);
	known->tree = j->skill->tree;
	j->search.wants = rule_applies;
	hits_find(&known->hits, &j->search,
		  j->skill->kind == KIND_SKILL
			  ? file
			  : path_base(j->skill->logical_path),
		  bytes);
	j->out->late |= known->hits.late;
	return &known->hits;
}

static void note_limit(struct judge *j, const char *file,
		       const struct hits *hits)
{
	if (hits->limited)
		judge_skip(j, file,
			   "one rule has reached the limit of 1,000 matches");
}

const struct hits *judge_search(struct judge *j, const char *file,
				struct span bytes)
{
	struct digest hash = digest_of(bytes);
	const struct hits *hits;
	struct buf key = { 0 };

	prepare(j, file, &hash, false, &key);
	if (!(hits = recall(j, &key, file)))
		hits = search(j, &key, file, bytes);
	note_limit(j, file, hits);
	buf_release(&key);
	return hits;
}

static void judge_file(struct judge *j, const struct tree_file *file)
{
	struct judged_file f = { .j = j, .file = file };
	const struct hits *hits;
	struct buf key = { 0 };

	prepare(j, file->path, &file->hash, true, &key);
	if (!(hits = recall(j, &key, file->path))) {
		const struct stored_lines *t = load(&f, file);

		if (t->fault == BLOB_FORGOTTEN)
			judge_skip(j, file->path, "its content was forgotten");
		if (t->fault)
			goto out;
		hits = search(j, &key, file->path, buf_span(&t->bytes));
	}
	if (hits->binary && str_eq(file->path, version_main(j->skill)))
		judge_skip(j, file->path, "it looks binary");
	note_limit(j, file->path, hits);
	EACH (hit, *hits)
		if (hit->line && !hit->rule->quiet && !judge_is_late(j))
			judge_hit(&f, hit);
	EACH (hit, *hits) {
		if (!hit->line) {
			struct finding whole = finding_of_hit(hit, file->path);

			judge_whole_file(j, file, &whole);
		} else if (hit->rule->quiet && !judge_is_late(j)) {
			judge_hit(&f, hit);
		}
	}
out:
	map_release(&f.flagged);
	table_release(&f.texts, stored_lines_free);
	buf_release(&key);
}

static bool read_file(void *context, const char *path, struct buf *out)
{
	const struct judge *j = context;
	const struct tree_file *f = tree_find(&j->view->files.tree, path);
	struct buf bytes = { 0 };
	bool read = f && tree_has_content(f) &&
		    !blob_read(j->out->store, &f->hash, &bytes);

	buf_add(out, buf_span(&bytes));
	buf_release(&bytes);
	return read;
}

/* A project that imports its package.json must still be able to pass. */
static bool is_single_file_of_session(const struct judge *j)
{
	return j->skill->kind != KIND_SKILL &&
	       j->view->attribution.writer.harness;
}

static bool is_wanted(struct judge *j, const char *path)
{
	const struct findings *all = j->out;

	return !all->files || table_get(all->files, span_of(path)) ||
	       (all->tests && table_get(all->tests, span_of(path)) &&
		!hit_search_excuses(&j->search, path));
}

void judge_lines(struct judge *j)
{
	const struct tree *tree = &j->view->files.tree;
	struct strings paths = { 0 };

	EACH (f, *tree)
		if (tree_has_content(f))
			strings_add(&paths, f->path);
	j->search.files = &paths;
	j->search.read = read_file;
	EACH (f, *tree) {
		if (f->type == TREE_LARGE)
			judge_skip(j, f->path,
				   "it is over the limit of 16 MiB");
		else if (f->type == TREE_UNREAD)
			judge_skip(j, f->path, "it could not be read");
		else if (f->type == TREE_CREDENTIAL &&
			 is_single_file_of_session(j))
			judge_skip(j, f->path,
				   "a session wrote it, and only its hash is "
				   "kept; read it yourself");
		else if (judge_is_late(j) || !is_wanted(j, f->path))
			continue;
		else if (tree_has_content(f))
			judge_file(j, f);
		else if (f->type == TREE_LINK && !tree_lacks_target(f))
			judge_link(j, f);
	}
	j->search.files = NULL;
	strings_release(&paths);
}
