#include "scanner/text/merge.h"

#include "scanner/base/table.h"

/*
 * For each line of `after`, the line of `before` that it is, or DIFF_NONE for a
 * remnant. The caller frees the result.
 */
static size_t *pair_kept(const struct lines *before, const struct lines *after)
{
	size_t *pairs = xcalloc(after->n + 1, sizeof(*pairs));
	size_t kept = 0;

	for (size_t i = 0; i < before->n && kept < after->n; i++)
		if (span_eq(before->v[i], after->v[kept]))
			pairs[kept++] = i;
	if (kept == after->n)
		return pairs;
	free(pairs);
	return diff_pair(before, after);
}

bool *merge_find_taken(const struct lines *before, const struct lines *after)
{
	bool *taken = xcalloc(before->n + 1, sizeof(*taken));
	size_t *pairs = pair_kept(before, after);

	for (size_t i = 0; i < before->n; i++)
		taken[i] = true;
	for (size_t i = 0; i < after->n; i++)
		if (pairs[i] != DIFF_NONE)
			taken[pairs[i]] = false;
	free(pairs);
	return taken;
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

/* As merge_back(), for texts without remnants. */
static bool merge_kept(struct merged_lines *out, const struct lines *before,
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
	return out->n > now->n;
}

/* A diff needs its lines to lie in one text. */
static void split_lines(struct lines *out, const struct buf *text)
{
	struct span rest = buf_span(text), line;

	while (span_line(&rest, &line))
		PUSH(*out, line);
}

bool merge_back(struct merged_lines *out, const struct lines *before,
		const struct lines *after, const struct lines *now)
{
	bool *taken = merge_find_taken(before, after), restores;
	size_t *was = pair_kept(before, after), *is = diff_pair(after, now);
	size_t *places = xcalloc(now->n + 1, sizeof(*places));
	struct buf kept_text = { 0 }, present_text = { 0 };
	struct lines kept = { 0 }, present = { 0 };

	for (size_t i = 0; i < after->n; i++)
		if (was[i] != DIFF_NONE)
			buf_add(&kept_text, after->v[i]);
	for (size_t i = 0, n = 0; i < now->n; i++)
		if (is[i] == DIFF_NONE || was[is[i]] != DIFF_NONE) {
			places[n++] = i;
			buf_add(&present_text, now->v[i]);
		}
	split_lines(&kept, &kept_text);
	split_lines(&present, &present_text);
	restores = merge_kept(out, before, taken, &kept, &present);
	EACH (line, *out)
		if (!line->restored)
			line->index = places[line->index];
	lines_release(&kept);
	lines_release(&present);
	buf_release(&kept_text);
	buf_release(&present_text);
	free(places);
	free(taken);
	free(was);
	free(is);
	return restores;
}
