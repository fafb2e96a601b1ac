#include "agent/cli/matches.h"

#include "agent/cli/grid.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/text/view.h"

#define COPIES_SHOWN 5
#define GAPS_SHOWN 3
#define BRIEF_ITEMS 20
#define BRIEF_LINES 3

/* Items of one name with the same lines, linked from the first. */
struct alike {
	size_t next, last; /* indexes; 0 is none */
	bool follows;
};

static struct alike *find_alike(const struct item_search *s)
{
	struct alike *all = xcalloc(s->items.n + 1, sizeof(*all));
	struct table firsts = { 0 };
	struct buf key = { 0 };

	for (size_t i = 0; i < s->items.n; i++) {
		const struct matching_item *item = &s->items.v[i];
		struct alike *first;

		buf_resize(&key, 0);
		buf_addf(&key, "%s/", item->latest.name);
		EACH (line, item->lines)
			buf_addf(&key, "%zu %llx %d%d%s\n", line->match->line,
				 (unsigned long long)line->match->identity,
				 line->now, line->quarantined, line->file);
		if ((first = table_get(&firsts, buf_span(&key)))) {
			all[first->last].next = i;
			first->last = i;
			all[i].follows = true;
		} else {
			all[i].last = i;
			table_put(&firsts, buf_span(&key), &all[i]);
		}
	}
	buf_release(&key);
	table_release(&firsts, NULL);
	return all;
}

static void cell_place(struct grid *g, const struct matching_item *item)
{
	struct buf place = { 0 };

	path_abbreviate(&place, item->latest.path);
	if (item->latest.change == CHANGE_REMOVED &&
	    !item->lines.v->quarantined)
		buf_adds(&place, " (removed)");
	grid_buf(g, DIM, &place);
}

/* Other output leaves variation selectors alone, for the sake of emoji. */
static void cell_quote(struct grid *g, const struct stored_match *m,
		       const char *quote)
{
	struct span rest = span_trim(span_of(quote));
	struct buf text = { 0 };

	while (rest.n) {
		int32_t c;
		size_t n = utf8_next(rest, &c);

		if (m->how != INDICATOR_PLAIN && c > 0xff && view_is_unseen(c))
			buf_addf(&text, "\\u{%x}", (unsigned)c);
		else
			buf_add(&text, span_take(rest, n));
		rest = span_skip(rest, n);
	}
	grid_buf(g, PLAIN, &text);
}

static void row_line(struct grid *g, const struct matching_item *item,
		     const struct matching_line *line)
{
	const struct stored_match *m = line->match;
	struct buf place = { 0 };

	buf_adds(&place, line->file);
	if (m->line)
		buf_addf(&place, ":%zu", m->line);
	if (m->last > m->line)
		buf_addf(&place, "-%zu", m->last);
	if (line->version != item->lines.v->version)
		buf_addf(&place, " (until @%lld)", (long long)line->version);
	if (!m->line && m->how != INDICATOR_DIGEST)
		buf_adds(&place, " (link)");
	if (m->how != INDICATOR_PLAIN)
		buf_addf(&place, " (%s)", indicator_how_name(m->how));
	grid_buf(g, CYAN, &place);
	if (m->how == INDICATOR_DIGEST)
		grid_cell(g, PLAIN, "the file has this hash");
	else
		cell_quote(g, m, m->text);
	grid_end_row(g);
	if (m->decoded) {
		grid_cell(g, DIM, "  which reads");
		cell_quote(g, m, m->decoded);
		grid_end_row(g);
	}
}

static void print_item(struct output *out, const struct item_search *s,
		       const struct alike *alike, size_t index, bool brief)
{
	const struct matching_item *item = &s->items.v[index];
	const struct matching_line *newest = item->lines.v;
	size_t shown = MIN(item->lines.n, brief ? BRIEF_LINES : SIZE_MAX);
	struct grid g = { 0 };
	size_t copies = 0;

	grid_cell(&g, YELLOW, "%s@%lld", item->latest.name,
		  (long long)newest->version);
	grid_cell(&g, newest->now ? RED : PLAIN, "%s",
		  brief			? "names it"
		  : newest->now		? "holds it now"
		  : newest->quarantined ? "in quarantine"
					: "held it once");
	cell_place(&g, item);
	grid_end_row(&g);
	grid_print(&g, out);
	g.indent = 4;
	for (size_t i = 0; i < shown; i++)
		row_line(&g, item, &item->lines.v[i]);
	if (shown < item->lines.n) {
		grid_cell(&g, DIM, "and %zu more", item->lines.n - shown);
		grid_end_row(&g);
	}
	while ((index = alike[index].next))
		if (copies++ < COPIES_SHOWN) {
			grid_cell(&g, DIM, "also in");
			cell_place(&g, &s->items.v[index]);
			grid_end_row(&g);
		}
	if (copies > COPIES_SHOWN) {
		grid_cell(&g, DIM, "and in %zu more; %s lists them",
			  copies - COPIES_SHOWN, brief ? "--json" : "-l");
		grid_end_row(&g);
	}
	grid_print(&g, out);
}

void print_matches(struct output *out, const struct item_search *s, bool brief)
{
	struct alike *alike = find_alike(s);
	size_t count = 0;

	for (size_t i = 0; i < s->items.n; i++)
		if (!alike[i].follows && (count++ < BRIEF_ITEMS || !brief))
			print_item(out, s, alike, i, brief);
	if (brief)
		output_more(out, count, BRIEF_ITEMS);
	free(alike);
}

void print_matching_paths(struct output *out, const struct item_search *s)
{
	struct table seen = { 0 };

	EACH (item, s->items)
		EACH (line, item->lines) {
			char *path =
				version_file_path(&item->latest, line->file);

			if ((line->now || s->flags & SEARCH_HISTORY) &&
			    table_add(&seen, span_of(path)))
				output_line(out, PLAIN, "%s", path);
			free(path);
		}
	table_release(&seen, NULL);
}

/* What the record leaves out by design gets one line for each cause. */
static void print_gaps_of(struct output *out, const struct item_search *s,
			  enum unsearched why, bool blinds)
{
	const struct search_gap *shown[GAPS_SHOWN];
	size_t n = 0, most = blinds ? GAPS_SHOWN : 1;

	EACH (gap, s->gaps)
		if (gap->why == why && gap->blinds == blinds && n++ < most)
			shown[n - 1] = gap;
	for (size_t i = 0; i < MIN(n, most); i++) {
		bool stands_for_more = i + 1 == most && n > most;
		struct buf place = { 0 };

		path_abbreviate(&place, *shown[i]->path ? shown[i]->path
							: "some places");
		if (stands_for_more)
			buf_addf(&place, " and %zu more", n - most);
		output_line(out, blinds ? YELLOW : DIM, "not searched: %s: %s",
			    buf_str(&place),
			    stands_for_more ? unsearched_message(why)
					    : shown[i]->detail);
		buf_release(&place);
	}
}

void print_search_gaps(struct output *out, const struct item_search *s,
		       bool all)
{
	for (int blinds = !all; blinds <= 1; blinds++)
		for (enum unsearched why = 1; why < UNSEARCHED_END; why++)
			print_gaps_of(out, s, why, blinds);
}

size_t format_match_count(struct buf *out, const struct item_search *s)
{
	size_t items = s->matched.skills + s->matched.others;

	label_count(out, s->matched);
	if (items < s->items.n)
		buf_addf(out, " (%zu copies in all)", s->items.n);
	return items;
}

void print_mentions_advice(struct output *out, const struct item_search *s)
{
	const struct indicator *x = &s->indicator;
	struct buf count = { 0 }, text = { 0 }, word = { 0 };
	size_t items;

	if (!s->items.n)
		return;
	items = format_match_count(&count, s);
	buf_addf(&text, "%s%s%s", buf_str(&x->text), x->path.n ? "/" : "",
		 buf_str(&x->path));
	buf_adds(&word, x->flags & INDICATOR_ANY_CASE ? "-i " : "");
	buf_adds(&word, "--containing ");
	label_word(&word, buf_str(&text));
	output_line(out, BOLD,
		    "%s name%s it; to revoke by the text: skilltrail revoke %s",
		    buf_str(&count), items == 1 ? "s" : "", buf_str(&word));
	buf_release(&count);
	buf_release(&text);
	buf_release(&word);
}
