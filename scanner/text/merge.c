#include "scanner/text/merge.h"

#include "scanner/base/table.h"

bool *merge_find_taken(const struct lines *before, const struct lines *after)
{
	bool *taken = xcalloc(before->n + 1, sizeof(*taken));
	size_t kept = 0;

	for (size_t i = 0; i < before->n; i++)
		if (kept < after->n && span_eq(before->v[i], after->v[kept]))
			kept++;
		else
			taken[i] = true;
	if (kept == after->n)
		return taken;
	free(taken);
	return NULL;
}

/*
 * For each gap between the lines of `after`, the line of `now` that it lies
 * before. Adds the lines that are new in `now` to `added`. The caller frees the
 * result.
 */
static size_t *place_gaps(const struct lines *after, const struct lines *now,
			  struct table *added)
{
	size_t *pairs = diff_pair(after, now);
	size_t *places = xcalloc(after->n + 1, sizeof(*places));
	size_t gap = 0, after_last = 0;

	for (size_t i = 0; i < now->n; i++) {
		if (pairs[i] == DIFF_NONE) {
			table_add(added, span_trim(now->v[i]));
			continue;
		}
		for (; gap <= pairs[i]; gap++)
			places[gap] = gap == pairs[i] ? i : after_last;
		places[gap++] = after_last = i + 1;
	}
	for (; gap <= after->n; gap++)
		places[gap] = after_last;
	free(pairs);
	return places;
}

/* Are all the taken lines from `first` up to the next kept one in `added`? */
static bool is_run_back(const struct lines *before, const bool *taken,
			size_t first, const struct table *added)
{
	for (size_t i = first; i < before->n && taken[i]; i++)
		if (!table_get(added, span_trim(before->v[i])))
			return false;
	return true;
}

void merge_back(struct merged_lines *out, const struct lines *before,
		const bool *taken, const struct lines *after,
		const struct lines *now)
{
	struct table added = { 0 };
	size_t *places = place_gaps(after, now, &added);
	size_t gap = 0, next = 0;
	bool run_is_back = false;

	for (size_t i = 0; i < before->n; i++) {
		struct span text = span_trim(before->v[i]);

		if (!taken[i]) {
			gap++;
			continue;
		}
		if (!i || !taken[i - 1])
			run_is_back = is_run_back(before, taken, i, &added);
		/*
		 * A blank line or a fence may have been added for other text.
		 */
		if (run_is_back ||
		    (span_has(text, " ") && table_get(&added, text)))
			continue;
		while (next < places[gap])
			PUSH(*out, (struct merged_line){ false, next++ });
		PUSH(*out, (struct merged_line){ true, i });
	}
	while (next < now->n)
		PUSH(*out, (struct merged_line){ false, next++ });
	table_release(&added, NULL);
	free(places);
}
