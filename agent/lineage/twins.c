#include "agent/lineage/twins.h"

#include "agent/store/holder.h"

void twins_find(struct lineage *l, const struct version_view *of,
		struct version_ids *out)
{
	const struct tree_file *main = tree_main(&of->files.tree);
	struct version_ids holders = { 0 };

	if (main)
		holders_of(l->store, &main->hash, &holders);
	EACH (id, holders) {
		const struct tree_file *theirs = tree_main(
			&lineage_view(l, id->skill, id->version)->files.tree);

		if (theirs && digest_eq(&theirs->hash, &main->hash))
			PUSH(*out, *id);
	}
	free(holders.v);
}

/* Are the first `n` lines the same, but for the name in the front matter? */
static bool start_alike(const struct file_text *a, const struct file_text *b,
			size_t n)
{
	if (a->body != b->body || n > MIN(a->lines.n, b->lines.n))
		return false;
	for (size_t i = 0; i < n; i++) {
		struct span x = span_trim(a->lines.v[i]);
		struct span y = span_trim(b->lines.v[i]);

		if (!span_eq(x, y) &&
		    !(i < a->body && span_starts(x, "name:") &&
		      span_starts(y, "name:")))
			return false;
	}
	return true;
}

static size_t body_lines(const struct file_text *t)
{
	size_t n = 0;

	for (size_t i = t->body; i < t->lines.n; i++)
		n += span_trim(t->lines.v[i]).n > 0;
	return n;
}

size_t *twins_pair_edited(const struct file_text *a, const struct file_text *b)
{
	size_t *pairs, shared = 0;

	if (!start_alike(a, b, a->body))
		return NULL;
	pairs = diff_pair(&a->lines, &b->lines);
	for (size_t i = b->body; i < b->lines.n; i++)
		shared += pairs[i] != DIFF_NONE && span_trim(b->lines.v[i]).n;
	if (shared * 3 >= body_lines(a) * 2)
		return pairs;
	free(pairs);
	return NULL;
}

bool twins_but_for_name(const struct file_text *a, const struct file_text *b)
{
	return a->lines.n == b->lines.n && start_alike(a, b, a->lines.n) &&
	       body_lines(a) > 1;
}
