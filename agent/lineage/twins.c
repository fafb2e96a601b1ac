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

bool twins_but_for_name(const struct file_text *a, const struct file_text *b)
{
	size_t body = 0;

	if (a->lines.n != b->lines.n || a->body != b->body)
		return false;
	for (size_t i = 0; i < a->lines.n; i++) {
		struct span x = span_trim(a->lines.v[i]);
		struct span y = span_trim(b->lines.v[i]);

		if (!span_eq(x, y) &&
		    !(i < a->body && span_starts(x, "name:") &&
		      span_starts(y, "name:")))
			return false;
		body += i >= a->body && x.n;
	}
	return body > 1;
}
