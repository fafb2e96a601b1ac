#include "agent/attribute/known.h"

#include "agent/store/blob.h"
#include "agent/store/copy.h"
#include "agent/store/file_text.h"
#include "agent/store/holder.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

/* Two people may well each write a shorter line, such as a code fence. */
#define DISTINCT_LINE 32

/*
 * The bytes of other copies, and of the copy's own past, that one review reads.
 * The search of the whole store makes up for the older part of its own past.
 */
#define OTHERS_MAX (64 * MIB)
#define PAST_MAX (4 * MIB)
#define PAST_VERSIONS 256

/* A file of a tree costs this much to list. */
#define LISTING_COST 256

/* A changed file with lines that are not tied to anything yet. */
struct open_file {
	size_t index; /* in the version's tree */
	struct buf bytes;
	struct lines lines;
	bool *open; /* for each line */
};

/* An open line, in a list of those that have the same text. */
struct open_line {
	size_t file, line; /* `file` is an index into the open files */
	size_t next;	   /* counted from 1; or 0 */
};

struct known {
	struct citer *citer;
	struct store *store;
	struct delta *d;
	int64_t item;
	VEC(struct open_file) files;
	VEC(struct open_line) lines;
	struct map by_text; /* to the first of `lines`, counted from 1 */
	size_t left;	    /* open lines that are not blank */
};

static size_t index_of(const struct delta *d, const struct delta_file *f)
{
	return (size_t)(f->file - d->after.tree.v);
}

static size_t lines_of(const struct delta *d, const struct delta_file *f)
{
	return f->file ? file_map_lines(&d->after.map.v[index_of(d, f)]) : 0;
}

/* Is the file still to be explained? */
static bool is_pending(const struct delta *d, const struct delta_file *f)
{
	return !f->same && !f->composed && lines_of(d, f) &&
	       file_map_adds(&d->after.map.v[index_of(d, f)]);
}

/*
 * Cites an earlier version for each file that is the same there, and for
 * `wanted` even if it has another name there.
 */
static void cite_files(struct known *k, const struct version *from,
		       enum sameness same, struct delta_file *wanted)
{
	struct delta *d = k->d;
	struct version_files files;
	bool any = false;

	version_read_files(k->store, from, &files);
	EACH (f, d->files)
		if (is_pending(d, f) &&
		    file_is_known(f->file,
				  tree_find(&files.tree, f->file->path),
				  same)) {
			f->same = same;
			any = true;
		}
	if (any)
		cite_same_files(k->citer, from, same);
	EACH (f, files.tree)
		if (wanted && !wanted->same &&
		    file_is_known(wanted->file, f, same)) {
			wanted->same = same;
			cite_same_lines(k->citer, from,
					(size_t)(f - files.tree.v), same,
					(struct citation){
						.file = index_of(d, wanted),
						.count = lines_of(d, wanted) });
		}
	version_files_release(&files);
}

static bool has_file(struct store *s, const struct version *v,
		     const struct tree_file *f)
{
	struct version_files files;
	bool has;

	version_read_files(s, v, &files);
	has = file_is_known(f, tree_find(&files.tree, f->path), SAME_ITEM);
	version_files_release(&files);
	return has;
}

/* Is it a main file with more than front matter, which many stubs share? */
static bool has_instructions(const struct known *k, const struct tree_file *f)
{
	struct file_text file = { 0 };
	bool has = false;

	if (f == tree_main(&k->d->after.tree))
		file_text_read_main(&file, k->store, f);
	for (size_t i = file.body; i < file.lines.n && !has; i++)
		has = span_trim(file.lines.v[i]).n;
	file_text_release(&file);
	return has;
}

/* With `item` 0, looks in all skills. */
static void cite_holders(struct known *k, int64_t item)
{
	struct delta *d = k->d;

	/* SKILL.md comes first, so an identical skill is cited as one. */
	EACH (f, d->files) {
		enum sameness same = SAME_FILE;
		struct version from, then = { 0 };

		if (!is_pending(d, f) ||
		    !holder_before(k->store, &f->file->hash, f->written,
				   d->version.seq, item, &from))
			continue;
		if (copy_item(k->store, from.skill) == k->item)
			same = SAME_ITEM;
		else if (has_instructions(k, f->file))
			same = SAME_SKILL;
		/* A skill was most likely copied as it stood at the time. */
		if (same == SAME_SKILL &&
		    version_live_at(k->store, from.skill, f->written, &then) &&
		    has_file(k->store, &then, f->file))
			cite_files(k, &then, same, f);
		else
			cite_files(k, &from, same, f);
		version_release(&from);
		version_release(&then);
	}
}

static struct span text_of(const struct lines *lines, size_t i)
{
	return span_trim(utf8_skip_bom(lines->v[i]));
}

static bool is_new_line(const struct linemap *map, size_t file, size_t line)
{
	return linemap_line(map, file, line).change != LINE_KEPT;
}

static void open_file(struct known *k, const struct delta_file *f)
{
	struct open_file *o;

	PUSH(k->files, (struct open_file){ .index = index_of(k->d, f) });
	o = &k->files.v[k->files.n - 1];
	blob_read(k->store, &f->file->hash, &o->bytes);
	lines_init(&o->lines, buf_span(&o->bytes));
	o->open = xcalloc(o->lines.n, sizeof(*o->open));
	for (size_t i = 0; i < o->lines.n; i++) {
		struct span text = text_of(&o->lines, i);
		uint64_t *first;

		o->open[i] = is_new_line(&k->d->after.map, o->index, i);
		if (!o->open[i] || !text.n)
			continue;
		first = map_at(&k->by_text, hash_bytes(text));
		PUSH(k->lines, (struct open_line){ k->files.n - 1, i, *first });
		*first = k->lines.n;
		k->left++;
	}
}

/* One file of an earlier version. */
struct earlier_file {
	const struct version *version;
	const struct version_files *files;
	size_t index;
	bool all; /* every line counts, and not only those that it added */
	struct lines lines;
};

static bool counts(const struct earlier_file *e, size_t line)
{
	return e->all || is_new_line(&e->files->map, e->index, line);
}

static void tie(struct known *k, struct open_file *o, size_t line,
		const struct earlier_file *e, size_t from)
{
	if (!o->open[line] ||
	    !span_eq(text_of(&o->lines, line), text_of(&e->lines, from)))
		return;
	o->open[line] = false;
	k->left -= text_of(&o->lines, line).n > 0;
	cite_same_lines(k->citer, e->version, e->index, SAME_ITEM,
			(struct citation){ .file = o->index,
					   .line = line,
					   .count = 1,
					   .from = from });
}

static bool has_open_text(const struct known *k, const struct earlier_file *e)
{
	for (size_t i = 0; i < e->lines.n; i++)
		if (counts(e, i) &&
		    map_get(&k->by_text, hash_bytes(text_of(&e->lines, i))))
			return true;
	return false;
}

/*
 * Are lines `first` to `end` of the earlier file more than a chance likeness?
 * They must have a distinct line, or be all that was added at that place.
 */
static bool is_telling(const struct earlier_file *e, size_t first, size_t end)
{
	size_t words = 0;

	for (size_t i = first; i < end; i++) {
		struct span text = text_of(&e->lines, i);

		if (e->all || text.n >= DISTINCT_LINE)
			return true;
		words += text.n && !is_one_of(text.p[0], "`~#");
	}
	while (first && counts(e, first - 1) &&
	       !text_of(&e->lines, first - 1).n)
		first--;
	while (end < e->lines.n && counts(e, end) && !text_of(&e->lines, end).n)
		end++;
	return words && (!first || !counts(e, first - 1)) &&
	       (end == e->lines.n || !counts(e, end));
}

/* Ties the runs of lines that stand in the same order in both files. */
static void tie_runs(struct known *k, struct open_file *o,
		     const struct earlier_file *e)
{
	size_t *pairs = diff_pair(&e->lines, &o->lines);

	for (size_t first = 0, n; first < o->lines.n; first += MAX(n, 1)) {
		size_t from = pairs[first];

		for (n = 0; from != DIFF_NONE && first + n < o->lines.n &&
			    pairs[first + n] == from + n &&
			    counts(e, from + n);)
			n++;
		if (!n || !is_telling(e, from, from + n))
			continue;
		for (size_t i = 0; i < n; i++)
			tie(k, o, first + i, e, from + i);
	}
	free(pairs);
}

static void tie_file(struct known *k, const struct earlier_file *e)
{
	const char *path = e->files->tree.v[e->index].path;

	EACH (o, k->files)
		if (str_eq(path, k->d->after.tree.v[o->index].path))
			tie_runs(k, o, e);
	/* A distinct line is the same line wherever in the item it stands. */
	for (size_t i = 0; i < e->lines.n; i++) {
		struct span text = text_of(&e->lines, i);
		uint64_t *first;

		if (text.n < DISTINCT_LINE || !counts(e, i) ||
		    !map_get(&k->by_text, hash_bytes(text)))
			continue;
		for (first = map_at(&k->by_text, hash_bytes(text)); *first;) {
			const struct open_line *l = &k->lines.v[*first - 1];

			tie(k, &k->files.v[l->file], l->line, e, i);
			*first = l->next;
		}
	}
}

/* Has this file of the basis changed, or left the skill? */
static bool has_changed(const struct known *k, const struct tree_file *f)
{
	return !tree_same_file(f, tree_find(&k->d->after.tree, f->path));
}

/* Ties lines to those of an earlier version. Returns the bytes that it read. */
static size_t tie_version(struct known *k, const struct version *v, bool all)
{
	struct version_files files;
	struct earlier_file e = { v, &files, .all = all };
	struct buf bytes = { 0 };
	size_t cost;

	version_read_files(k->store, v, &files);
	cost = files.tree.n * LISTING_COST;
	for (; e.index < files.tree.n && k->left; e.index++) {
		const struct tree_file *f = &files.tree.v[e.index];

		if (!tree_has_content(f) ||
		    !(all ? has_changed(k, f)
			  : file_map_adds(&files.map.v[e.index])))
			continue;
		blob_read(k->store, &f->hash, &bytes);
		cost += bytes.n;
		lines_init(&e.lines, buf_span(&bytes));
		if (has_open_text(k, &e))
			tie_file(k, &e);
		lines_release(&e.lines);
	}
	buf_release(&bytes);
	version_files_release(&files);
	return cost;
}

/* Goes back through the versions of the item that were written earlier. */
static void tie_history(struct known *k, const struct version_ids *history)
{
	const struct version *own = &k->d->version;
	size_t others = 0, past = 0;

	for (size_t i = 0; i < history->n && k->left; i++) {
		struct version v;
		bool mine;

		version_get(k->store, history->v[i].skill,
			    history->v[i].version, &v);
		mine = v.skill == own->skill;
		if (!mine && others >= OTHERS_MAX)
			k->citer->result.limits |= LIMIT_LOOKUPS;
		else if (!mine && version_precedes(&v, own))
			others += tie_version(k, &v, false);
		else if (mine && past < PAST_MAX)
			past += tie_version(k, &v, false);
		version_release(&v);
	}
}

static void cite_lines(struct known *k)
{
	const struct version *own = &k->d->version;
	struct version_ids history = { 0 };
	struct version basis = { 0 };
	size_t budget = OTHERS_MAX;

	/*
	 * Only a repository brings lines back, or takes them to another copy.
	 */
	if (!own->work_tree && k->item == own->skill)
		return;
	item_changes(k->store, own, PAST_VERSIONS, &history);
	EACH (f, k->d->files)
		if (history.n && is_pending(k->d, f) &&
		    (size_t)f->file->size <= budget) {
			budget -= (size_t)f->file->size;
			open_file(k, f);
		}
	if (k->left &&
	    version_get(k->store, own->basis.skill, own->basis.version, &basis))
		tie_version(k, &basis, true);
	tie_history(k, &history);

	EACH (o, k->files) {
		lines_release(&o->lines);
		buf_release(&o->bytes);
		free(o->open);
	}
	free(k->files.v);
	free(k->lines.v);
	map_release(&k->by_text);
	version_release(&basis);
	free(history.v);
}

void known_cite_item(struct citer *citer, struct delta *d)
{
	struct store *s = citer->recorder->store;
	const struct version *v = &d->version;
	struct known k = { citer, s, d, .item = copy_item(s, v->skill) };
	struct version basis;

	if (version_get(s, v->basis.skill, v->basis.version, &basis)) {
		/* The delta of a checkout lists no files. */
		if (v->checkout)
			cite_same_files(citer, &basis, SAME_ITEM);
		else
			cite_files(&k, &basis, SAME_ITEM, NULL);
	}
	version_release(&basis);
	if (v->checkout)
		return;
	cite_holders(&k, k.item);
	cite_lines(&k);
}

static bool is_composed(const struct attribution *a, const struct delta *d,
			const struct delta_file *f,
			const struct authorship *authors)
{
	bool spelled = false;

	for (size_t i = f->first; authors->lines && i < f->end; i++)
		spelled |= authors->lines[i].call_write &&
			   (authors->lines[i].call_write->flags &
			    CALL_WRITE_LITERAL);
	if (!spelled)
		return false;
	EACH (c, a->citations)
		if (c->file == index_of(d, f) &&
		    c->evidence == EVIDENCE_RECORDED &&
		    !a->sources.v[c->source].skill)
			return true;
	return false;
}

void known_cite_others(struct citer *citer, struct delta *d,
		       const struct authorship *authors)
{
	struct store *s = citer->recorder->store;
	struct known k = { citer, s, d,
			   .item = copy_item(s, d->version.skill) };

	EACH (f, d->files)
		f->composed = is_composed(&citer->result, d, f, authors);
	cite_holders(&k, 0);
}
