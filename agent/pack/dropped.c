#include "agent/pack/dropped.h"

#include "scanner/base/error.h"
#include "scanner/base/table.h"
#include "scanner/text/diff.h"

enum { ORIGINAL, EDITED, BEFORE, AFTER, TIMES };

/* One file at one time. */
struct file_state {
	const struct tree_file *file; /* or NULL */
	struct buf bytes;
	struct lines lines;
	struct map counts; /* of each line's hash */
};

/* An update that only indents a line, or changes its end, has kept it. */
static uint64_t line_key(struct span line)
{
	return hash_bytes(span_trim(line));
}

/* Returns false if the file exists and its lines are not known. */
static bool side_read(struct file_state *side, content_fn *load, void *context)
{
	if (!side->file)
		return true;
	if (!tree_has_content(side->file))
		return false;
	if (load(context, &side->file->hash, &side->bytes) < 0) {
		error_clear();
		return false;
	}
	if (!lines_init(&side->lines, buf_span(&side->bytes)))
		return false;
	EACH (line, side->lines)
		++*map_at(&side->counts, line_key(*line));
	return true;
}

static void side_release(struct file_state *side)
{
	lines_release(&side->lines);
	buf_release(&side->bytes);
	map_release(&side->counts);
}

static int64_t count(const struct file_state *side, struct span line)
{
	return (int64_t)map_get(&side->counts, line_key(line));
}

/*
 * Adds the lines that the edit put in and the update took out; or, if
 * `returned`, the other way round. Counting them lets a line move. Pairing them
 * tells the edit's copy of a common line from the others.
 */
static void add_lines(struct dropped_file *out, const struct file_state *sides,
		      bool returned)
{
	const struct file_state *has = &sides[returned ? ORIGINAL : EDITED];
	size_t *in_other = diff_pair(&sides[returned ? EDITED : ORIGINAL].lines,
				     &has->lines);
	size_t *in_after = diff_pair(&sides[AFTER].lines, &has->lines);
	int sign = returned ? -1 : 1;

	for (size_t i = 0; i < has->lines.n; i++) {
		struct span line = has->lines.v[i];
		int64_t original = count(&sides[ORIGINAL], line);
		int64_t before = count(&sides[BEFORE], line);
		struct dropped_line lost = { .returned = returned,
					     .number = i + 1 };

		if (!span_trim(line).n || in_other[i] != DIFF_NONE ||
		    (!returned && in_after[i] != DIFF_NONE) ||
		    sign * (count(&sides[EDITED], line) - original) <= 0 ||
		    sign * (before - original) <= 0 ||
		    sign * (before - count(&sides[AFTER], line)) <= 0)
			continue;
		if (returned && in_after[i] != DIFF_NONE)
			lost.number = in_after[i] + 1;
		buf_add(&lost.text, line_text(line));
		PUSH(out->lines, lost);
	}
	free(in_other);
	free(in_after);
}

static bool same_content(const struct tree_file *a, const struct tree_file *b)
{
	if (!a || !b)
		return a == b;
	return str_eq(a->link, b->link) &&
	       (a->type == TREE_LINK || digest_eq(&a->hash, &b->hash));
}

/* The file after the update, which may have renamed it. */
static const struct tree_file *successor(const struct edit_history *h,
					 const char *path)
{
	const struct tree_file *old = tree_find(h->before, path);
	const struct tree_file *f = tree_find(h->after, path);

	if (!f && old)
		EACH (other, *h->after)
			if (same_content(old, other) &&
			    !tree_find(h->before, other->path))
				return other;
	return f;
}

static const char *remark_on(const struct file_state *sides, bool is_text)
{
	const struct tree_file *original = sides[ORIGINAL].file;
	const struct tree_file *before = sides[BEFORE].file;
	const struct tree_file *after = sides[AFTER].file;

	if (!original && before && !after)
		return "the file was added here, and is gone";
	if (original && !before && after)
		return "the file was deleted here, and is back";
	if (!is_text && !same_content(before, after) &&
	    !same_content(original, sides[EDITED].file) &&
	    same_content(sides[EDITED].file, before))
		return "the file was changed here; its lines cannot be shown";
	if (original && before && after && original->mode != before->mode &&
	    original->mode == after->mode)
		return "its mode was changed here";
	return NULL;
}

static void add_file(struct dropped_files *out, content_fn *load, void *context,
		     const struct edit_history *h, const char *path)
{
	struct file_state sides[TIMES] = {
		{ .file = tree_find(h->original, path) },
		{ .file = tree_find(h->edited, path) },
		{ .file = tree_find(h->before, path) },
		{ .file = successor(h, path) }
	};
	struct dropped_file f = { 0 };
	bool is_text = true;

	if (tree_same_file(sides[BEFORE].file, sides[AFTER].file))
		return;
	for (size_t i = 0; i < TIMES; i++)
		is_text &= side_read(&sides[i], load, context);
	f.remark = remark_on(sides, is_text);
	if (is_text)
		add_lines(&f, sides, false);
	if (is_text && sides[BEFORE].file)
		add_lines(&f, sides, true);
	if (f.remark || f.lines.n) {
		f.path = xstrdup(path);
		PUSH(*out, f);
	}
	for (size_t i = 0; i < TIMES; i++)
		side_release(&sides[i]);
}

void dropped_find(struct dropped_files *out, content_fn *load, void *context,
		  const struct edit_history *h)
{
	struct tree_pair at = { 0 };

	while (tree_next_pair(&at, h->original, h->edited))
		if (!tree_same_file(at.a, at.b))
			add_file(out, load, context, h,
				 (at.a ? at.a : at.b)->path);
}

void dropped_keep(struct dropped_files *files,
		  const struct composed_lines *composed)
{
	size_t kept = 0;

	EACH (f, *files) {
		size_t n = 0;

		EACH (line, f->lines)
			if (!line->returned &&
			    composed_has(composed, f->path, line->number))
				f->lines.v[n++] = *line;
			else
				buf_release(&line->text);
		f->lines.n = n;
		if (n) {
			files->v[kept++] = *f;
		} else {
			free(f->lines.v);
			free(f->path);
		}
	}
	files->n = kept;
}

void dropped_release(struct dropped_files *files)
{
	EACH (f, *files) {
		EACH (line, f->lines)
			buf_release(&line->text);
		free(f->lines.v);
		free(f->path);
	}
	free(files->v);
	*files = (struct dropped_files){ 0 };
}
