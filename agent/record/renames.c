#include "agent/record/renames.h"

#include "agent/record/skills.h"
#include "agent/store/copy.h"
#include "scanner/base/path.h"
#include "scanner/text/diff.h"
#include "scanner/tree/frontmatter.h"

/* As for git, a rename keeps this percentage of the lines. */
#define SIMILAR 50

/* So many vanished skills are compared with each one that arrives. */
#define COMPARED_MAX 64

struct rename_search {
	struct recorder *r;
	const struct version *v;
	int64_t item;
	struct lines now;
	struct map compared; /* the skills, as a set */
	struct skill *best;
	size_t best_share;
};

/* Splits a SKILL.md into the lines that are neither front matter nor blank. */
static void split_body(struct lines *out, struct span text)
{
	struct frontmatter front = { 0 };
	size_t n = 0;

	lines_init(out, text);
	frontmatter_parse(&front, text);
	for (size_t i = front.body ? front.body - 1 : 0; i < out->n; i++)
		if (span_trim(out->v[i]).n)
			out->v[n++] = span_trim(out->v[i]);
	out->n = n;
	frontmatter_release(&front);
}

/* The percentage of the longer text's lines that the other has too. */
static size_t share_of(const struct lines *a, const struct lines *b)
{
	struct table in_a = { 0 };
	size_t shared = 0;

	EACH (line, *a)
		table_add(&in_a, *line);
	EACH (line, *b)
		if (table_get(&in_a, *line)) {
			table_remove(&in_a, *line);
			shared++;
		}
	table_release(&in_a, NULL);
	return shared ? shared * 100 / MAX(a->n, b->n) : 0;
}

static void compare(void *context, void *value)
{
	struct rename_search *rs = context;
	struct skill *skill = value;
	const struct version *old = &skill->latest;
	struct store *s = rs->r->store;
	struct buf text = { 0 };
	struct lines before;
	size_t share;

	if (!path_below(old->path, rs->v->work_tree) ||
	    (old->work_tree && !str_eq(old->work_tree, rs->v->work_tree)) ||
	    (rs->item && copy_item(s, old->skill) != rs->item) ||
	    rs->compared.n == COMPARED_MAX ||
	    (*map_at(&rs->compared, (uint64_t)old->skill))++ ||
	    logical_path_leads_to(old->logical_path, old->path))
		return;
	version_read_main(s, old, &text);
	split_body(&before, buf_span(&text));
	share = share_of(&before, &rs->now);
	if (share >= SIMILAR &&
	    (share > rs->best_share || (share == rs->best_share &&
					old->skill < rs->best->latest.skill))) {
		rs->best = skill;
		rs->best_share = share;
	}
	lines_release(&before);
	buf_release(&text);
}

struct skill *renames_find(struct recorder *r, const struct version *v,
			   struct span text, int64_t item)
{
	struct rename_search rs = { .r = r, .v = v, .item = item };

	if (!v->work_tree || !r->vanished.n)
		return NULL;
	split_body(&rs.now, text);
	table_each(&r->vanished, compare, &rs);
	lines_release(&rs.now);
	map_release(&rs.compared);
	return rs.best;
}
