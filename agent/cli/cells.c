#include "agent/cli/cells.h"

#include <unistd.h>

#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/shell/shell.h"

/* The versions that are named for one limit. */
#define LIMITS_SHOWN 3

/* This many skills, changed alike with no long pause, are one event. */
#define BURST 10
#define BURST_PAUSE (3 * SECOND)

#define UUID_LENGTH 36

void format_writer(struct buf *out, const struct writer *w)
{
	struct span id = span_of(w->session);

	if (!w->harness) {
		buf_adds(out, "writer unknown");
		return;
	}
	/* The first block of a time-ordered UUID is shared for a minute. */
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
	grid_text(g, w->harness ? CYAN : DIM, buf_span(&text));
	buf_release(&text);
}

/* The host and the last part say the most. */
static void cell_shortened(struct grid *g, enum colour colour, struct span text,
			   size_t width)
{
	size_t head = width * 3 / 5, tail;

	if (!width || text.n <= width) {
		grid_text(g, colour, text);
		return;
	}
	tail = text.n - (width - head - 3);
	while (head && utf8_continues(text.p[head]))
		head--;
	while (tail < text.n && utf8_continues(text.p[tail]))
		tail++;
	grid_cell(g, colour, "%.*s...%s", (int)head, text.p, text.p + tail);
}

void cells_source(struct grid *g, const struct cited *source, enum link link,
		  enum evidence evidence, size_t width)
{
	static const enum colour colours[SOURCE_KINDS + 1] = {
		[SOURCE_USER] = GREEN, [SOURCE_WEB] = MAGENTA,
		[SOURCE_FILE] = BLUE,  [SOURCE_SKILL] = YELLOW,
		[SOURCE_TOOL] = CYAN,  [SOURCE_AGENT] = CYAN,
	};
	enum colour colour = link == LINK_CONTEXT ? DIM : colours[source->kind];
	/* The two weaker links are inferred, unless a replay says more. */
	bool doubt = evidence != (link <= LINK_ANCHOR ? EVIDENCE_RECORDED
						      : EVIDENCE_INFERRED);
	struct buf locator = { 0 };

	path_abbreviate(&locator, source->locator);
	grid_cell(g, colour, "%s", source_kind_name(source->kind));
	cell_shortened(g, colour, buf_span(&locator), width);
	grid_cell(g, evidence == EVIDENCE_RECORDED ? PLAIN : DIM, "%s%s%s",
		  link_name(link), doubt ? ", " : "",
		  doubt ? evidence_name(evidence) : "");
	buf_release(&locator);
}

void cell_citing_skill(struct grid *g, const struct hop *hop)
{
	const struct version *v = &hop->citing_skill->version;

	grid_cell(g, PLAIN, "-> %s@%lld %s:%zu", v->name, (long long)v->number,
		  view_file(hop->citing_skill, hop->origin.at.file),
		  hop->origin.at.line + 1);
}

static enum colour colour_of(enum change change)
{
	return change == CHANGE_REMOVED	  ? RED
	       : change == CHANGE_CREATED ? GREEN
					  : PLAIN;
}

static void add_merges(struct buf *out, const struct writer *w)
{
	if (w->merged_into)
		buf_addf(out, ", merged into %s", w->merged_into);
	EACH (name, w->merged_from)
		buf_addf(out, "%s%s",
			 name == w->merged_from.v ? ", merged from " : " and ",
			 *name);
	if (str_eq(w->action, "archive"))
		buf_adds(out, ", archived");
}

static void cell_detail(struct grid *g, const struct version *v,
			const struct writer *w)
{
	struct buf text = { 0 };

	if (v->change == CHANGE_MODIFIED) {
		EACH (file, v->files)
			buf_addf(&text, "%s%s", text.n ? ", " : "", *file);
		if (v->changed > (int64_t)v->files.n)
			buf_addf(&text, " and %lld more",
				 (long long)v->changed - (long long)v->files.n);
	} else {
		buf_adds(&text, v->change == CHANGE_MOVED ? "to " : "");
		path_abbreviate(&text, v->path);
	}
	add_merges(&text, w);
	buf_adds(&text, v->partial ? " (partial)" : "");
	grid_text(g, PLAIN, buf_span(&text));
	buf_release(&text);
}

/* After the session, as in "codex 019a (python3, pid 4312, and 1 more)". */
static void cell_writers(struct grid *g, const struct writer *w,
			 const struct processes *all)
{
	const struct process *p = processes_main(all);
	struct buf text = { 0 };

	format_writer(&text, w);
	if (p) {
		buf_addf(&text, " (%s%s%spid %lld",
			 p->fs_action == FS_ACTION_MKDIR ? "folder by " : "",
			 p->name ? p->name : "", p->name ? ", " : "",
			 (long long)p->pid);
		if (p->name && p->uid != geteuid())
			buf_addf(&text, ", uid %lld", (long long)p->uid);
		if (all->n > 1)
			buf_addf(&text, ", and %lld more",
				 (long long)all->n - 1 + all->unlisted);
		buf_addc(&text, ')');
	}
	grid_text(g, w->harness ? CYAN : DIM, buf_span(&text));
	buf_release(&text);
}

void print_limits(struct output *out, const struct limits_met *m)
{
	EACH_LIMIT (limit, LIMIT_END - 1) {
		size_t n = 0;

		EACH (each, *m)
			if (each->limits & limit && n++ < LIMITS_SHOWN)
				output_line(out, YELLOW, "LIMIT %s@%lld: %s",
					    each->version.name,
					    (long long)each->version.number,
					    limit_message(limit));
		if (n > LIMITS_SHOWN)
			output_line(
				out, YELLOW,
				"LIMIT likewise in %zu more; --json lists them",
				n - LIMITS_SHOWN);
	}
}

static void rows_limits(struct grid *g, const struct version *v, unsigned set)
{
	EACH_LIMIT (limit, set) {
		grid_cell(g, DIM, "%s", "");
		grid_cell(g, YELLOW, "LIMIT %s@%lld: %s", v->name,
			  (long long)v->number, limit_message(limit));
		grid_end_row(g);
	}
}

static void row_version(struct grid *g, const struct version *v,
			const struct writer *w)
{
	grid_cell(g, DIM, "%s", output_time(v->time).s);
	grid_cell(g, YELLOW, "%s@%lld", v->name, (long long)v->number);
	grid_cell(g, colour_of(v->change), "%s", change_name(v->change));
	grid_cell(g, PLAIN, "+%lld -%lld", (long long)v->added,
		  (long long)v->removed);
	cell_writers(g, w, &v->processes);
	cell_detail(g, v, w);
	grid_end_row(g);
}

static void row_burst(struct grid *g, const struct version *v, size_t n,
		      const struct writer *w)
{
	struct buf text = { 0 };

	buf_addf(&text, "%zu skills %s %s ", n, change_name(v->change),
		 v->change == CHANGE_REMOVED ? "from" : "in");
	path_abbreviate(&text, v->root);
	if (v->change != CHANGE_FOUND || w->harness) {
		buf_adds(&text, ", ");
		format_writer(&text, w);
	}
	grid_cell(g, DIM, "%s", output_time(v->time).s);
	grid_text(g, colour_of(v->change), buf_span(&text));
	grid_end_row(g);
	buf_release(&text);
}

static void row_way_back(struct grid *g, const char *root, int64_t began)
{
	struct span whole = span_of(root);
	struct buf quoted = { 0 };

	shell_quote(&quoted, span_take(whole, span_find(whole, "/*")));
	grid_cell(g, DIM, "%s", "");
	grid_cell(g, PLAIN, "to bring them back: skilltrail restore --at %s %s",
		  clock_iso(began - 1).s, buf_str(&quoted));
	grid_end_row(g);
	buf_release(&quoted);
}

/* The versions of a burst need not be next to each other. */
struct version_group {
	struct version *first;
	int64_t time;  /* of the last */
	int64_t began; /* the earliest write */
	struct map skills;
	size_t n;
};

static void find_bursts(const struct versions *list,
			const struct writer *writers,
			struct version_group *bursts, struct version_group **of)
{
	struct table open = { 0 };

	for (size_t i = 0; i < list->n; i++) {
		struct version *v = &list->v[i];
		char *key =
			xformat("%d %s %s", v->change, v->root,
				writers[i].session ? writers[i].session : "");
		struct version_group *b = table_get(&open, span_of(key));

		if (!b || llabs(v->time - b->time) > BURST_PAUSE ||
		    map_get(&b->skills, (uint64_t)v->skill)) {
			b = &bursts[i];
			b->first = v;
			table_put(&open, span_of(key), b);
		}
		*map_at(&b->skills, (uint64_t)v->skill) = 1;
		b->time = v->time;
		b->began = b->n++ ? MIN(b->began, v->written) : v->written;
		of[i] = b;
		free(key);
	}
	table_release(&open, NULL);
}

void rows_versions(struct grid *g, struct store *s, const struct versions *list,
		   bool all)
{
	struct writer *writers = xcalloc(list->n, sizeof(*writers));
	struct version_group *bursts = xcalloc(list->n, sizeof(*bursts));
	struct version_group **of =
		xcalloc(list->n, sizeof(struct version_group *));

	for (size_t i = 0; i < list->n; i++)
		attribution_writer(s, list->v[i].skill, list->v[i].number,
				   &writers[i]);
	if (!all)
		find_bursts(list, writers, bursts, of);
	for (size_t i = 0; i < list->n; i++) {
		if (!of[i] || of[i]->n < BURST)
			row_version(g, &list->v[i], &writers[i]);
		else if (of[i]->first == &list->v[i])
			row_burst(g, &list->v[i], of[i]->n, &writers[i]);
		rows_limits(g, &list->v[i], limits_of_listing(s, &list->v[i]));
		if (bursts[i].n >= BURST && !list->v[i].operation &&
		    list->v[i].change == CHANGE_REMOVED)
			row_way_back(g, list->v[i].root, bursts[i].began);
		writer_release(&writers[i]);
		map_release(&bursts[i].skills);
	}
	free(writers);
	free(bursts);
	free(of);
}
