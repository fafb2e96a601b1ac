#include "agent/rebuild/revoked_lines.h"

#include "agent/revoke/verdict.h"
#include "agent/store/blob.h"
#include "scanner/base/error.h"

static void charge_free(struct active_revocation *c)
{
	revoke_check_close(&c->revoke_check);
	free(c);
}

static int add_charge(struct revoked_lines *s, const struct revocation *r)
{
	const struct version *v = &s->page->version;
	struct active_revocation *c = xcalloc(1, sizeof(*c));
	int rc = revoke_check_open(&c->revoke_check, s->lineage.store, r);
	struct taint t = verdict_of(&c->revoke_check, v, true);

	c->copied =
		revoke_check_text(&c->revoke_check, v).ground != GROUND_NONE;
	if (rc == 0 && t.unchecked && !c->copied &&
	    revoke_check_lineage(&c->revoke_check, v).ground == GROUND_NONE &&
	    taint_best_match(&t).ground != GROUND_NONE)
		rc = error_invalid(
			"'%s' holds lines of %s that can no longer be "
			"told from the rest; see 'skilltrail resolve'",
			v->name, revocation_label(r));
	if (rc == 0 && taint_best_match(&t).ground != GROUND_NONE)
		PUSH(s->charges, c);
	else
		charge_free(c);
	return rc;
}

int revoked_lines_open(struct revoked_lines *s, struct store *store,
		       int64_t skill, int64_t version)
{
	struct revocations list = { 0 };
	int rc = 0;

	*s = (struct revoked_lines){ .lineage.store = store };
	s->page = lineage_view(&s->lineage, skill, version);
	revocations_get(store, &list);
	EACH (r, list)
		if (revocation_in_force(r) && !s->lineage.damaged)
			rc |= add_charge(s, r);
	revocations_release(&list);
	return s->lineage.damaged ? -1 : rc;
}

static void file_view_free(void *value)
{
	struct file_view *sheet = value;

	lines_release(&sheet->lines);
	buf_release(&sheet->bytes);
	free(sheet->stained);
	free(sheet);
}

void revoked_lines_close(struct revoked_lines *s)
{
	EACH (c, s->charges)
		charge_free(*c);
	free(s->charges.v);
	table_release(&s->sheets, file_view_free);
	lineage_release(&s->lineage);
}

static void stain(struct file_view *sheet, struct active_revocation *c)
{
	const struct version *v = &sheet->page->version;
	struct revoke_check *q = &c->revoke_check;
	uint8_t *likes = revoke_check_match(q, v, sheet->file, &sheet->lines);

	sheet->banned |= revoke_check_bans(q, sheet->page, sheet->file);
	for (size_t i = 0; i < sheet->lines.n; i++)
		sheet->stained[i] |=
			likes[i] == LIKE_SENTENCE ||
			(likes[i] == LIKE_SCRAP && c->copied &&
			 !revoke_check_descendant(q, v->skill)) ||
			descendants_path(
				&q->descendants, v->skill,
				(struct line_id){ v->number, sheet->file, i });
	free(likes);
}

const struct file_view *revoked_lines_view_at(struct revoked_lines *s,
					      struct line_id at)
{
	const int64_t key[] = { at.version, (int64_t)at.file };
	struct file_view *sheet = table_get(&s->sheets, KEY(key));
	const struct version_view *p;
	const struct tree_file *f;

	if (sheet)
		return sheet;
	p = lineage_view(&s->lineage, s->page->version.skill, at.version);
	if (at.file >= p->state.tree.n)
		return NULL;
	f = &p->state.tree.v[at.file];
	sheet = xcalloc(1, sizeof(*sheet));
	*sheet = (struct file_view){ .page = p, .file = at.file };
	/* An older version may have been forgotten, and then gives nothing. */
	if (tree_has_content(f) && p == s->page)
		s->failed |=
			blob_get(s->lineage.store, &f->hash, &sheet->bytes) < 0;
	else if (tree_has_content(f))
		blob_read(s->lineage.store, &f->hash, &sheet->bytes);
	lines_init(&sheet->lines, buf_span(&sheet->bytes));
	sheet->stained = xcalloc(sheet->lines.n, sizeof(*sheet->stained));
	EACH (c, s->charges)
		stain(sheet, *c);
	for (size_t i = 0; i < sheet->lines.n; i++)
		sheet->revoked_lines += sheet->stained[i];
	table_put(&s->sheets, KEY(key), sheet);
	return sheet;
}

const struct file_view *revoked_lines_view(struct revoked_lines *s,
					   int64_t version, const char *path)
{
	const struct tree *tree;
	const struct tree_file *f;

	if (version < 1)
		return NULL;
	tree = &lineage_view(&s->lineage, s->page->version.skill, version)
			->state.tree;
	f = tree_find(tree, path);
	return f ? revoked_lines_view_at(
			   s, (struct line_id){ version, (size_t)(f - tree->v),
						0 })
		 : NULL;
}

const struct tree_file *file_view_file(const struct file_view *sheet)
{
	return &sheet->page->state.tree.v[sheet->file];
}

struct line_id file_view_first_written(const struct file_view *sheet,
				       size_t line)
{
	return linemap_first_written(
		&sheet->page->state.map,
		(struct line_id){ sheet->page->version.number, sheet->file,
				  line });
}
