#include "agent/cli/exposed.h"

#include "agent/cli/sessions.h"
#include "scanner/base/path.h"

#define SHOWN_MAX 20

static const char *verb_of(const char *how)
{
	static const char *const verbs[][2] = {
		{ "source", "read the source" },
		{ "wrote", "wrote" },
		{ "read", "read" },
		{ "command", "called" },
		{ "subagent", "started" },
		{ "context", "was given" },
		{ "description", "was offered" },
		{ "inherited", "inherited" },
	};

	for (size_t i = 0; i < LEN(verbs); i++)
		if (str_eq(how, verbs[i][0]))
			return verbs[i][1];
	return "loaded";
}

static void add_row(struct grid *g, const struct exposure *e)
{
	struct buf text = { 0 };

	cells_session(g, e->time, e->harness, e->session, e->project);
	buf_addf(&text, "%s%s", verb_of(e->how), e->name ? " " : "");
	if (e->name && e->kind != KIND_SKILL)
		path_abbreviate(&text, e->path);
	else if (e->name)
		buf_addf(&text, "%s@%lld", e->name, (long long)e->version);
	if (e->certainty != CERTAINTY_SEEN)
		buf_addf(&text, " (%s)", certainty_name(e->certainty));
	if (!e->proven)
		buf_adds(&text, " (unproven holder)");
	grid_buf(g, PLAIN, &text);
	grid_end_row(g);
}

void print_exposed(struct output *out, const struct exposed *e)
{
	size_t n = e->sessions.n, shown = MIN(n, SHOWN_MAX);
	bool graded[CERTAINTIES] = { 0 };
	struct grid g = { .indent = 2 };

	if (!e->sought)
		return;
	if (n)
		output_line(out, BOLD,
			    "%zu session%s exposed. Change the credentials "
			    "that %s could reach:",
			    n, n == 1 ? " was" : "s were",
			    n == 1 ? "it" : "they");
	else
		output_line(out, PLAIN, "No session on record was exposed.");
	for (size_t i = 0; i < shown; i++) {
		add_row(&g, &e->sessions.v[i]);
		graded[e->sessions.v[i].certainty] = true;
	}
	grid_print(&g, out);
	output_more(out, n, shown);
	if (graded[CERTAINTY_INFERRED])
		output_line(out, DIM,
			    "  inferred: from where and when it ran; no load "
			    "was seen");
	if (graded[CERTAINTY_POSSIBLE])
		output_line(out, DIM,
			    "  possible: what the item held at that time is "
			    "not on record");
	if (!n || e->history.missing.n)
		print_session_history(out, &e->history);
}
