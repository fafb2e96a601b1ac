#include "agent/cli/cells.h"
#include "agent/cli/command.h"
#include "agent/cli/subject.h"
#include "agent/lineage/answers.h"
#include "agent/lineage/sight.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/text/url.h"

/* `--json` has them all. */
#define RANGES_MAX 8

/* As in "SKILL.md:5-7,12 run.sh:3". */
static void cell_lines(struct grid *g, const struct descendant *d)
{
	const struct held *at = d->holding.v, *end = at + d->holding.n;
	struct buf text = { 0 };
	size_t file = SIZE_MAX;

	for (int ranges = 0; at < end && ranges < RANGES_MAX; ranges++) {
		size_t first = at->line, last = first;

		if (at->file == file)
			buf_addc(&text, ',');
		else
			buf_addf(&text, "%s%s:", ranges ? " " : "",
				 d->page->state.tree.v[at->file].path);
		for (file = at->file;
		     at < end && at->file == file && at->line == last; at++)
			last += at->count;
		buf_addf(&text, "%zu", first + 1);
		if (last > first + 1)
			buf_addf(&text, "-%zu", last);
	}
	if (at < end)
		buf_addf(&text, " ... (%zu lines)", d->holding.lines);
	grid_text(g, PLAIN, buf_span(&text));
	buf_release(&text);
}

static void print_one(struct output *out, const struct descendant *d)
{
	const struct version *v = &d->page->version;
	const struct hop *path = d->holding.best, **hops = hop_list(path);
	struct grid head = { 0 }, g = { .indent = 4 };
	struct buf place = { 0 };

	path_abbreviate(&place, d->latest->version.path);
	grid_cell(&head, YELLOW, "%s@%lld", d->latest->version.name,
		  (long long)v->number);
	grid_cell(&head, d->now ? RED : PLAIN, "%s",
		  d->now ? "holds it now" : "held it once");
	grid_cell(&head, PLAIN, "%s", evidence_name(path->evidence));
	cell_lines(&head, d);
	grid_cell(&head, DIM, "%s%s", buf_str(&place),
		  d->latest->version.change == CHANGE_REMOVED ? " (removed)"
							      : "");
	grid_end_row(&head);
	grid_print(&head, out);
	for (size_t i = 0; i < path->count; i++) {
		const struct origin *o = &hops[i]->origin;

		cells_source(&g, o->source, o->link, o->evidence, 0);
		cell_taker(&g, hops[i]);
		cell_writer(&g, &hops[i]->taker->attribution.writer);
		grid_end_row(&g);
	}
	grid_print(&g, out);
	buf_release(&place);
	free(hops);
}

/* "None" must not pass for an all-clear if the page is known by another URL. */
static void print_neighbours(struct invocation *in, struct lineage *l)
{
	char *url = url_redact(in->operands[0]);
	char *host = url_is(url) ? strstr(url, "://") + strlen("://") : url;
	struct descent d = { 0 };
	struct suspect s = { 0 };
	struct buf why = { 0 };

	host[strcspn(host, "/?")] = '\0';
	if (suspect_parse(&s, in->store, &in->settings, "/", host, &why) == 0 &&
	    s.kind == SUSPECT_HOST && descent_find(&d, l, &s) == 0 && d.list.n)
		output_line(&in->out, BOLD,
			    "%zu skill%s from other pages of that host; ask "
			    "for '%s'",
			    d.list.n, d.list.n == 1 ? " descends" : "s descend",
			    host);
	descent_release(&d);
	suspect_release(&s);
	buf_release(&why);
	free(url);
}

static void print(struct invocation *in, const struct descent *d)
{
	const struct suspect *s = d->suspect;
	size_t now = 0;

	EACH (each, d->list) {
		print_one(&in->out, each);
		now += each->now;
	}
	if (d->list.n)
		output_line(&in->out, BOLD,
			    "%zu skill%s from %s %s: %zu now, %zu once",
			    d->list.n,
			    d->list.n == 1 ? " descends" : "s descend",
			    suspect_kind_name(s->kind), s->label, now,
			    d->list.n - now);
	else
		output_line(&in->out, PLAIN,
			    "no skill is known to descend from %s %s",
			    suspect_kind_name(s->kind), s->label);
}

static int search(struct invocation *in, struct suspect *s)
{
	const char *text = flag(in, "text");
	struct lens lens;
	int rc = lens_open(&lens, in->store, &in->settings);

	if (rc == 0 && flag(in, "search") && in->count &&
	    !sight_retained(s, in->store, &lens) && !text)
		log_note(
			"no fingerprint of %s is retained, so there is nothing "
			"to search for; give its text with --text",
			s->label);
	if (rc == 0 && text)
		rc = sight_file(s, in->store, &lens, text);
	lens_close(&lens);
	return rc;
}

static int identify(struct invocation *in, struct suspect *s)
{
	if (!in->count && !flag(in, "text"))
		return log_error("name a URL, host, file or skill, or give "
				 "--text FILE");
	if (in->count &&
	    subject_suspect(in->store, &in->settings, in->operands[0], s) < 0)
		return -1;
	return flag(in, "text") || flag(in, "search") ? search(in, s) : 0;
}

static int find_limits(struct invocation *in, struct descent *d,
		       struct limits_met *limits)
{
	struct lens lens;
	int rc = lens_open(&lens, in->store, &in->settings);

	if (rc == 0)
		limits_of_descent(limits, d, &lens);
	lens_close(&lens);
	return rc;
}

static enum status run(struct invocation *in)
{
	struct lineage l = { .store = in->store, .weak = flag(in, "weak") };
	struct descent d = { 0 };
	struct suspect s = { 0 };
	struct limits_met limits = { 0 };
	const char *blind = NULL;
	int rc = identify(in, &s);

	if (rc == 0)
		rc = descent_find(&d, &l, &s);
	if (rc == 0)
		rc = find_limits(in, &d, &limits);
	if (rc == 0 && (blind = suspect_blind_spot(&s, in->store)))
		log_note("%s", blind);
	else if (limits.n)
		blind = LIMITS_CAUSE;
	if (rc == 0 && in->json) {
		answer_descendants(in->json, &d);
		answer_limits_met(in->json, &limits);
		json_set_bool(in->json, "blind", blind);
		json_set_str(in->json, "cause", blind);
	} else if (rc == 0) {
		print(in, &d);
		if (!d.list.n && s.kind == SUSPECT_URL)
			print_neighbours(in, &l);
		print_limits(&in->out, &limits);
	}
	if (d.list.n)
		blind = NULL;
	limits_met_release(&limits);
	descent_release(&d);
	lineage_release(&l);
	suspect_release(&s);
	return rc < 0 ? STATUS_FAILED : blind ? STATUS_BLIND : STATUS_FINE;
}

const struct command descendants_command = {
	.name = "descendants",
	.operands = "[SOURCE]",
	.summary =
		"list the skills that hold or held a URL, host, file or skill",
	.max = 1,
	.run = run,
	.flags = { { "weak", NULL, "also follow what the writers merely saw",
		     0 },
		   { "text", "FILE",
		     "search every version for this text; - is stdin", 0 },
		   { "search", NULL,
		     "search every version for what is retained of it", 0 } },
	.reports = true,
	.queries = true,
};
