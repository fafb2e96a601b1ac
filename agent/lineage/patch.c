#include "agent/lineage/patch.h"

#include "scanner/base/limit.h"
#include "scanner/base/utf8.h"
#include "scanner/text/diff.h"
#include "scanner/text/plain.h"

/* One side of one file. */
struct patch_side {
	const struct tree_file *file; /* NULL if this side lacks the file */
	struct buf content, converted;
	struct span text;
	bool is_text;
};

/* As in git, a link's content is where it points. */
static int side_load(struct patch_side *side, content_fn *load, void *context,
		     const struct tree_file *f)
{
	int rc = 0;

	*side = (struct patch_side){ .file = f };
	if (tree_has_content(f))
		rc = load(context, &f->hash, &side->content);
	else if (f)
		buf_adds(&side->content, f->link);
	side->is_text =
		plain_text(buf_span(&side->content), &side->converted,
			   &side->text) &&
		(!f || (f->type != TREE_LARGE && f->type != TREE_UNREAD));
	return rc;
}

static void side_release(struct patch_side *side)
{
	buf_release(&side->converted);
	buf_release(&side->content);
}

/* Adds a path, in C's quotes if it could pass for a part of the patch. */
static void add_name(struct buf *out, const char *before, char side,
		     const char *path)
{
	struct buf safe = { 0 };

	buf_adds(out, before);
	utf8_escape(&safe, span_of(path));
	if (!path) {
		buf_adds(out, "/dev/null");
	} else if (str_eq(buf_str(&safe), path) && !strpbrk(path, "\"\\\t ")) {
		buf_addf(out, "%c/%s", side, path);
	} else {
		buf_addf(out, "\"%c/", side);
		for (const unsigned char *p = (const unsigned char *)path; *p;
		     p++)
			if (*p < ' ' || *p > '~' || is_one_of(*p, "\"\\"))
				buf_addf(out, "\\%03o", *p);
			else
				buf_addc(out, (char)*p);
		buf_addc(out, '"');
	}
	buf_release(&safe);
}

static unsigned git_mode(const struct tree_file *f)
{
	return f->type == TREE_LINK ? 0120000 : 0100000 | f->mode;
}

/* The target of a SKILL.md that is a link and was read through it, or NULL. */
static const char *read_through(const struct tree_file *f)
{
	return f && f->type == TREE_LINKED_FILE ? f->link : NULL;
}

static void add_file(struct buf *out, const struct patch_side *before,
		     const struct patch_side *after, struct span hunks)
{
	const struct tree_file *a = before->file, *b = after->file;
	const char *from = a ? a->path : NULL, *to = b ? b->path : NULL;

	if (!str_eq(read_through(a), read_through(b)) && b) {
		buf_adds(out, read_through(b)
				      ? "# SKILL.md is now a link to "
				      : "# SKILL.md is no longer a link");
		utf8_escape(out, span_of(read_through(b)));
		buf_addc(out, '\n');
	}
	add_name(out, "diff --git ", 'a', a ? from : to);
	add_name(out, " ", 'b', a ? from : to);
	if (!a != !b)
		buf_addf(out, "\n%s file mode %06o", a ? "deleted" : "new",
			 git_mode(a ? a : b));
	else if (a && git_mode(a) != git_mode(b))
		buf_addf(out, "\nold mode %06o\nnew mode %06o", git_mode(a),
			 git_mode(b));
	buf_addc(out, '\n');
	if (hunks.n) {
		add_name(out, "--- ", 'a', from);
		add_name(out, "\n+++ ", 'b', to);
		buf_addc(out, '\n');
		buf_add(out, hunks);
	} else if (a && b ? !digest_eq(&a->hash, &b->hash)
			  : !before->is_text || !after->is_text) {
		add_name(out, "Binary files ", 'a', from);
		add_name(out, " and ", 'b', to);
		buf_adds(out, " differ\n");
	}
}

static void add_remark(struct buf *out, const char *path, const char *remark)
{
	buf_adds(out, "# ");
	utf8_escape(out, span_of(path));
	buf_addf(out, ": %s\n", remark);
}

/* Describes a change that the record has only a hash of; else returns NULL. */
static const char *remark_on(const struct tree_file *a,
			     const struct tree_file *b)
{
	bool credential = (a && a->type == TREE_CREDENTIAL) ||
			  (b && b->type == TREE_CREDENTIAL);

	if (credential && (!a || !b))
		return a ? "removed; it may have held credentials"
			 : "added; it may hold credentials";
	/* Format 1 stored the secrets that a masked text leaves out. */
	if (credential ||
	    (a && b && a->type != b->type && b->type == TREE_MASKED))
		return "credentials differ, or cannot be compared";
	if (a && b && a->type == TREE_LINK && b->type == TREE_LINK &&
	    str_eq(a->link, b->link))
		return "what the link leads to has changed";
	return NULL;
}

int patch_trees(struct buf *out, content_fn *load, void *context,
		const struct tree *a, const struct tree *b)
{
	struct tree_pair at = { 0 };
	int rc = 0, limits = 0;

	EACH (new, b->folders) {
		const struct tree_folder *old = tree_find_folder(a, new->path);
		char remark[64];

		if (!old || old->mode == new->mode)
			continue;
		snprintf(remark, sizeof(remark), "folder mode %04o, was %04o",
			 new->mode, old->mode);
		add_remark(out, new->path, remark);
	}
	while (rc == 0 && tree_next_pair(&at, a, b)) {
		const char *remark = remark_on(at.a, at.b);
		struct patch_side before, after;
		struct buf hunks = { 0 };

		if (tree_same_file(at.a, at.b))
			continue;
		if (remark) {
			add_remark(out, (at.a ? at.a : at.b)->path, remark);
			if (!at.b || at.b->type != TREE_MASKED)
				continue;
			at.a = NULL;
		}
		rc = side_load(&before, load, context, at.a);
		rc |= side_load(&after, load, context, at.b);
		if (before.is_text && after.is_text &&
		    diff_unified(&hunks, before.text, after.text)) {
			buf_addf(out, "# %s\n", limit_message(LIMIT_DIFF));
			limits = LIMIT_DIFF;
		}
		add_file(out, &before, &after, buf_span(&hunks));
		buf_release(&hunks);
		side_release(&before);
		side_release(&after);
	}
	return rc < 0 ? -1 : limits;
}
