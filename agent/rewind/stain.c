#include "agent/rewind/stain.h"

#include "agent/store/blob.h"
#include "agent/taint/verdict.h"
#include "scanner/base/log.h"

static void charge_free(struct charge *c)
{
	inquest_close(&c->inquest);
	free(c);
}

static int add_charge(struct stains *s, const struct revocation *r)
{
	const struct version *v = &s->page->version;
	struct charge *c = xcalloc(1, sizeof(*c));
	int rc = inquest_open(&c->inquest, s->lineage.store, r);
	struct taint t = verdict_of(&c->inquest, v, true);

	c->copied = inquest_text(&c->inquest, v).ground != GROUND_NONE;
	if (rc == 0 && t.unchecked && !c->copied &&
	    inquest_lineage(&c->inquest, v).ground == GROUND_NONE &&
	    taint_sign(&t).ground != GROUND_NONE)
		rc = log_error("'%s' holds lines of %s that can no longer be "
			       "told from the rest; see 'skilltrail resolve'",
			       v->name, revocation_label(r));
	if (rc == 0 && taint_sign(&t).ground != GROUND_NONE)
		PUSH(s->charges, c);
	else
		charge_free(c);
	return rc;
}

int stains_open(struct stains *s, struct store *store, int64_t skill,
		int64_t version)
{
	struct revocations list = { 0 };
	int rc = 0;

	*s = (struct stains){ .lineage.store = store };
	s->page = lineage_page(&s->lineage, skill, version);
	revocations_get(store, &list);
	EACH (r, list)
		if (revocation_in_force(r) && !s->lineage.damaged)
			rc |= add_charge(s, r);
	revocations_release(&list);
	return s->lineage.damaged ? -1 : rc;
}

static void sheet_free(void *value)
{
	struct sheet *sheet = value;

	lines_release(&sheet->lines);
	buf_release(&sheet->bytes);
	free(sheet->stained);
	free(sheet);
}

void stains_close(struct stains *s)
{
	EACH (c, s->charges)
		charge_free(*c);
	free(s->charges.v);
	table_release(&s->sheets, sheet_free);
	lineage_release(&s->lineage);
}

static void stain(struct sheet *sheet, struct charge *c)
{
	const struct version *v = &sheet->page->version;
	struct inquest *q = &c->inquest;
	uint8_t *likes = inquest_match(q, v, sheet->file, &sheet->lines);

	sheet->banned |= inquest_bans(q, sheet->page, sheet->file);
	for (size_t i = 0; i < sheet->lines.n; i++)
		sheet->stained[i] |=
			likes[i] == LIKE_SENTENCE ||
			(likes[i] == LIKE_SCRAP && c->copied &&
			 !inquest_descendant(q, v->skill)) ||
			descent_path(
				&q->descent, v->skill,
				(struct line_id){ v->number, sheet->file, i });
	free(likes);
}

const struct sheet *stains_sheet_at(struct stains *s, struct line_id at)
{
	const int64_t key[] = { at.version, (int64_t)at.file };
	struct sheet *sheet = table_get(&s->sheets, KEY(key));
	const struct page *p;
	const struct tree_file *f;

	if (sheet)
		return sheet;
	p = lineage_page(&s->lineage, s->page->version.skill, at.version);
	if (at.file >= p->state.tree.n)
		return NULL;
	f = &p->state.tree.v[at.file];
	sheet = xcalloc(1, sizeof(*sheet));
	*sheet = (struct sheet){ .page = p, .file = at.file };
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
		sheet->stains += sheet->stained[i];
	table_put(&s->sheets, KEY(key), sheet);
	return sheet;
}

const struct sheet *stains_sheet(struct stains *s, int64_t version,
				 const char *path)
{
	const struct tree *tree;
	const struct tree_file *f;

	if (version < 1)
		return NULL;
	tree = &lineage_page(&s->lineage, s->page->version.skill, version)
			->state.tree;
	f = tree_find(tree, path);
	return f ? stains_sheet_at(s,
				   (struct line_id){ version,
						     (size_t)(f - tree->v), 0 })
		 : NULL;
}

const struct tree_file *sheet_file(const struct sheet *sheet)
{
	return &sheet->page->state.tree.v[sheet->file];
}

struct line_id sheet_birthplace(const struct sheet *sheet, size_t line)
{
	return linemap_birthplace(&sheet->page->state.map,
				  (struct line_id){ sheet->page->version.number,
						    sheet->file, line });
}
