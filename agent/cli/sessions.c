#include "agent/cli/sessions.h"

#include "scanner/base/path.h"

void cells_session(struct grid *g, int64_t time, const char *harness,
		   const char *session, const char *project)
{
	struct buf path = { 0 };

	grid_cell(g, DIM, "%s", output_time(time).s);
	grid_cell(g, PLAIN, "%s %s", harness, session);
	path_abbreviate(&path, project ? project : "-");
	grid_buf(g, PLAIN, &path);
}

void print_session_history(struct output *out, const struct session_history *h)
{
	struct buf text = { 0 };

	EACH (one, h->harnesses)
		buf_addf(&text, "%s%lld of %s since %s", text.n ? ", " : "",
			 (long long)one->sessions, one->harness,
			 clock_local(one->from, "%Y-%m-%d").s);
	if (text.n)
		output_line(out, DIM, "Sessions on record: %s.",
			    buf_str(&text));
	else
		output_line(out, YELLOW, "No session is on record.");
	EACH (sentence, h->missing)
		output_line(out, YELLOW, "The history is incomplete: %s.",
			    *sentence);
	buf_release(&text);
}
