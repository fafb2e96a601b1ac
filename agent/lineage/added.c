#include "agent/lineage/added.h"

#include "agent/store/blob.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/text/fingerprint.h"
#include "scanner/text/plain.h"

static void add_line(struct added_lines *a, size_t line, struct span text,
		     size_t *budget)
{
	bool follows = a->n && a->v[a->n - 1].line + 1 == line;

	a->partial |= text.n > *budget;
	if (*budget)
		PUSH(*a, (struct added_line){
				 line, span_take(line_text(text), *budget),
				 follows });
	*budget -= MIN(*budget, text.n);
}

void added_read(struct added_lines *a, struct store *s,
		const struct version_files *files, size_t file, size_t *budget)
{
	struct span rest, line;

	*a = (struct added_lines){ 0 };
	if (file >= files->map.n || !file_map_adds(&files->map.v[file]))
		return;
	a->partial = !*budget;
	if (a->partial ||
	    blob_get(s, &files->tree.v[file].hash, &a->content) < 0)
		return;
	plain_text(buf_span(&a->content), &a->converted, &a->text);
	rest = a->text;
	EACH (run, files->map.v[file])
		for (size_t i = 0;
		     i < run->count && !a->partial && span_line(&rest, &line);
		     i++)
			if (run->change != LINE_KEPT)
				add_line(a, run->first + i, line, budget);
}

void added_release(struct added_lines *a)
{
	free(a->v);
	buf_release(&a->converted);
	buf_release(&a->content);
}

static bool is_fence(struct span line)
{
	return span_is(span_trim(utf8_skip_bom(line)), "---");
}

size_t added_front_matter(const struct added_lines *a, const struct tree *tree,
			  const struct tree_file *f)
{
	struct span rest = a->text, line;

	if ((f != tree_main(tree) && !str_eq(path_base(f->path), SKILL_FILE)) ||
	    !span_line(&rest, &line) || !is_fence(line))
		return 0;
	for (size_t i = 1; span_line(&rest, &line); i++)
		if (is_fence(line))
			return i + 1;
	return 0;
}

void added_fingerprint(struct store *s, const struct hasher *hasher,
		       int64_t seq, added_fn *fn, void *context)
{
	size_t budget = ADDED_TEXT_MAX;
	struct version_files files = { 0 }, known = { 0 };
	struct buf text = { 0 }, fingerprint = { 0 };
	struct version v, basis = { 0 };

	/* Text that the item had already has its fingerprints there. */
	if (version_at_seq(s, seq, &v) && !v.checkout)
		version_read_files(s, &v, &files);
	if (files.tree.n &&
	    version_get(s, v.basis.skill, v.basis.version, &basis))
		version_read_files(s, &basis, &known);
	/* The main file goes first, so that no other can use up its budget. */
	for (int round = 0; round < 2; round++)
		for (size_t i = 0; i < MIN(files.tree.n, files.map.n); i++) {
			const struct tree_file *f = &files.tree.v[i];
			int64_t written = files.map.v[i].written;
			struct added_lines a;

			if ((f == tree_main(&files.tree)) == round ||
			    file_is_known(f, tree_find(&known.tree, f->path),
					  SAME_ITEM))
				continue;
			added_read(&a, s, &files, i, &budget);
			buf_resize(&text, 0);
			EACH (line, a) {
				if (text.n && !line->follows)
					buf_addc(&text, '\0');
				buf_add(&text, line->text);
				buf_addc(&text, '\n');
			}
			added_release(&a);
			buf_resize(&fingerprint, 0);
			if (text.n)
				fingerprint_make(&fingerprint, hasher,
						 buf_span(&text), span_of(""));
			if (fingerprint.n)
				fn(context, &v, i,
				   written ? written : v.written,
				   buf_span(&fingerprint));
		}
	buf_release(&text);
	buf_release(&fingerprint);
	version_files_release(&files);
	version_files_release(&known);
	version_release(&basis);
	version_release(&v);
}
