#include "agent/record/renames.h"

#include "agent/record/skills.h"
#include "agent/store/copy.h"
#include "scanner/base/path.h"

/* As for git, a rename keeps this percentage of the lines. */
#define SIMILAR 50

/* Unrelated files often share a line or two, such as an import. */
#define FILE_LINES_MIN 3

/* So many vanished skills are compared with each one that arrives. */
#define COMPARED_MAX 64

struct rename_search {
	struct recorder *r;
	const struct version *v;
	int64_t item;
	struct file_text now;
	struct map compared; /* the skills, as a set */
	struct skill *best;
	size_t best_share;
};

/* Adds the lines after the front matter that are not blank, to a set. */
static void add_body(struct table *set, const struct file_text *text)
{
	for (size_t i = text->body; i < text->lines.n; i++)
		if (span_trim(text->lines.v[i]).n)
			table_add(set, span_trim(text->lines.v[i]));
}

/*
 * The percentage of the longer text's lines that the other has too, or 0 if
 * they are fewer than `least`.
 */
static size_t share_of(const struct file_text *a, const struct file_text *b,
		       size_t least)
{
	struct table in_a = { 0 }, in_b = { 0 };
	size_t count_a, shared, longer;

	add_body(&in_a, a);
	add_body(&in_b, b);
	longer = MAX(in_a.n, in_b.n);
	count_a = in_a.n;
	add_body(&in_a, b);
	shared = count_a + in_b.n - in_a.n;
	table_release(&in_a, NULL);
	table_release(&in_b, NULL);
	return longer && shared >= least ? shared * 100 / longer : 0;
}

static void compare(void *context, void *value)
{
	struct rename_search *rs = context;
	struct skill *skill = value;
	const struct version *old = &skill->latest;
	struct store *s = rs->r->store;
	struct file_text before;
	size_t share;

	if (old->kind != rs->v->kind ||
	    !path_below(old->path, rs->v->work_tree) ||
	    (old->work_tree && !str_eq(old->work_tree, rs->v->work_tree)) ||
	    (rs->item && copy_item(s, old->skill) != rs->item) ||
	    rs->compared.n == COMPARED_MAX ||
	    (*map_at(&rs->compared, (uint64_t)old->skill))++ ||
	    logical_path_leads_to(old->logical_path, old->path))
		return;
	version_read_main(s, old, &before);
	share = share_of(&before, &rs->now,
			 old->kind == KIND_SKILL ? 1 : FILE_LINES_MIN);
	if (share >= SIMILAR &&
	    (share > rs->best_share || (share == rs->best_share &&
					old->skill < rs->best->latest.skill))) {
		rs->best = skill;
		rs->best_share = share;
	}
	file_text_release(&before);
}

struct skill *renames_find(struct recorder *r, const struct version *v,
			   const struct tree *tree, int64_t item)
{
	struct rename_search rs = { .r = r, .v = v, .item = item };

	if (!v->work_tree || !r->vanished.n)
		return NULL;
	file_text_read_main(&rs.now, r->store, tree_main(tree));
	table_each(&r->vanished, compare, &rs);
	file_text_release(&rs.now);
	map_release(&rs.compared);
	return rs.best;
}
