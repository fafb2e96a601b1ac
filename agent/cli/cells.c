#include "agent/cli/cells.h"

#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

/* The versions that are named for one limit. */
#define LIMITS_SHOWN 3

#define UUID_LENGTH 36

void format_writer(struct buf *out, const struct writer *w)
{
	struct span id = span_of(w->session);

	if (!w->harness) {
		buf_adds(out, "writer unknown");
		return;
	}
	/* Time-ordered UUIDs share their first block for about a minute. */
	if (id.n == UUID_LENGTH && id.p[8] == '-' && id.p[13] == '-')
		id.n = id.p[14] == '7' ? 13 : 8;
	buf_adds(out, w->harness);
	if (w->actor && !str_eq(w->actor, "agent"))
		buf_addf(out, " %s", w->actor);
	else if (!w->actor && w->action)
		buf_addf(out, " %s", w->action);
	if (id.n)
		buf_addf(out, " %.*s", (int)id.n, id.p);
	if (w->recovered)
		buf_adds(out, " (recovered from history)");
}

const char *gap_label(const struct gap *gap)
{
	static const char *const lasting[] = { "DEGRADED", "POLLING",
					       "UNREADABLE", "NOT-WALKED",
					       "PARTIAL" };

	for (size_t i = 0; i < LEN(lasting); i++)
		if (strcasecmp(gap->cause, lasting[i]) == 0)
			return lasting[i];
	return "GAP";
}

void format_gap(struct buf *out, const struct gap *gap)
{
	path_abbreviate(out, gap->path);
	buf_addf(out, "%s%s", *gap->path ? ": " : "", gap->detail);
	if (gap->from && gap->from != gap->to)
		buf_addf(out, " (last look %s)", output_time(gap->from).s);
}

void cell_writer(struct grid *g, const struct writer *w)
{
	struct buf text = { 0 };

	format_writer(&text, w);
	grid_buf(g, w->harness ? CYAN : DIM, &text);
}

void cells_source(struct grid *g, struct store *s, const struct cited *source,
		  enum link link, enum evidence evidence, size_t width)
{
	static const enum colour colours[SOURCE_KINDS + 1] = {
		[SOURCE_USER] = GREEN, [SOURCE_WEB] = MAGENTA,
		[SOURCE_FILE] = BLUE,  [SOURCE_SKILL] = YELLOW,
		[SOURCE_TOOL] = CYAN,  [SOURCE_AGENT] = CYAN,
	};
	enum colour colour = link == LINK_CONTEXT ? DIM : colours[source->kind];
	/* The evidence is named only where it is not the link's usual one. */
	bool unusual = evidence != (link <= LINK_ANCHOR ? EVIDENCE_RECORDED
							: EVIDENCE_INFERRED);
	struct buf locator = { 0 }, via = { 0 };

	label_source(&locator, s, source);
	label_through(&via, &source->through);
	grid_cell(g, colour, "%s", source_kind_name(source->kind));
	/* Copies may differ only in the middle of their paths. */
	if (width && locator.n > width && !source->skill) {
		/* The middle goes, since a locator's two ends say the most. */
		size_t head = width * 3 / 5;
		size_t tail = locator.n - (width - head - 3);

		while (head && utf8_continues(locator.p[head]))
			head--;
		while (tail < locator.n && utf8_continues(locator.p[tail]))
			tail++;
		grid_cell(g, colour, "%.*s...%s%s", (int)head, locator.p,
			  locator.p + tail, buf_str(&via));
	} else {
		buf_add(&locator, buf_span(&via));
		grid_text(g, colour, buf_span(&locator));
	}
	grid_cell(g, evidence == EVIDENCE_RECORDED ? PLAIN : DIM, "%s%s%s",
		  link_name(link), unusual ? ", " : "",
		  unusual ? evidence_name(evidence) : "");
	buf_release(&locator);
	buf_release(&via);
}

void cell_citing_skill(struct grid *g, struct store *s, const struct hop *hop)
{
	struct buf text = { 0 };

	buf_adds(&text, "-> ");
	label_version(&text, s, &hop->citing_skill->version);
	buf_addf(&text, " %s:%zu",
		 view_file(hop->citing_skill, hop->origin.at.file),
		 hop->origin.at.line + 1);
	grid_buf(g, PLAIN, &text);
}

void rows_links(struct grid *g, const struct version *v,
		const struct link_history *changes)
{
	for (size_t i = changes->n; i--;) {
		const struct link_change *c = &changes->v[i];
		struct buf text = { 0 };

		grid_cell(g, DIM, "%s", output_time(c->time).s);
		grid_cell(g, YELLOW, "%s", v->name);
		grid_cell(g, c->came ? GREEN : RED, "%s", link_change_name(c));
		path_abbreviate(&text, c->link.path);
		buf_adds(&text, " -> ");
		path_abbreviate(&text, c->link.text);
		grid_buf(g, PLAIN, &text);
		grid_end_row(g);
	}
}

void print_limits(struct output *out, struct store *s,
		  const struct limits_met *m)
{
	EACH_LIMIT (limit, LIMIT_END - 1) {
		size_t n = 0;

		EACH (each, *m) {
			struct buf label = { 0 };

			if (!(each->limits & limit) || n++ >= LIMITS_SHOWN)
				continue;
			label_version(&label, s, &each->version);
			output_line(out, YELLOW, "LIMIT %s: %s",
				    buf_str(&label), limit_message(limit));
			buf_release(&label);
		}
		if (n > LIMITS_SHOWN)
			output_line(
				out, YELLOW,
				"LIMIT likewise in %zu more; --json lists them",
				n - LIMITS_SHOWN);
	}
}
