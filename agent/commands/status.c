#include "agent/store/status.h"
#include "agent/change/answers.h"
#include "agent/cli/cells.h"
#include "agent/cli/command.h"
#include "scanner/base/path.h"

#define GAPS_SHOWN 5

/* Up to this many versions, finding the largest skills takes no time. */
#define FEW_VERSIONS 500

static int64_t time_at(json_object *o, const char *path)
{
	int64_t time = 0;

	clock_parse(json_text(o, path), &time);
	return time;
}

static void print_head(struct output *out, const struct watcher *w,
		       json_object *o)
{
	static const char *const counts[][2] = {
		{ "skills", "skill" },	   { "versions", "version" },
		{ "sessions", "session" }, { "sources", "source" },
		{ "gaps", "gap" },
	};
	long long backlog = json_int(o, "backlog");
	struct buf line = { 0 };

	if (w->answered)
		output_line(out, GREEN, "Watching since %s (%s, pid %lld)",
			    output_time(w->since).s, w->backend,
			    (long long)w->pid);
	else if (w->pid)
		output_line(out, RED,
			    "The watcher (pid %lld) cannot write its store",
			    (long long)w->pid);
	else if (w->running)
		output_line(out, RED,
			    "A watcher is running, but is not keeping up");
	else
		output_line(out, RED,
			    "Not watching; 'skilltrail watch' starts");
	if (w->backend_note[0])
		output_line(out, DIM, "%s", w->backend_note);
	for (size_t i = 0; i < LEN(counts); i++) {
		int64_t n = json_int(o, counts[i][0]);

		buf_addf(&line, "%s%lld %s%s", i ? ", " : "", (long long)n,
			 counts[i][1], plural(n));
	}
	buf_adds(&line, " in ");
	path_abbreviate(&line, json_text(o, "store").p);
	output_line(out, PLAIN, "%s", buf_str(&line));
	if (backlog)
		output_line(out, YELLOW, "Backlog: %lld version%s to attribute",
			    backlog, plural(backlog));
	buf_release(&line);
}

static void print_section(struct output *out, const char *title, struct grid *g)
{
	if (g->cells.n)
		buf_addf(&out->text, "\n%s\n", title);
	g->indent = 2;
	grid_print(g, out);
}

static void print_roots(struct output *out, json_object *o, bool all)
{
	struct grid g = { 0 };
	long long absent = 0;

	JSON_EACH (root, json_get(o, "roots")) {
		int64_t n = json_int(root.v, "skills");
		struct buf path = { 0 };

		if (!all && !json_true(root.v, "exists")) {
			absent++;
			continue;
		}
		path_abbreviate(&path, json_text(root.v, "path").p);
		grid_text(&g, PLAIN, buf_span(&path));
		if (json_true(root.v, "exists"))
			grid_cell(&g, PLAIN, "%lld skill%s", (long long)n,
				  plural(n));
		else
			grid_cell(&g, DIM, "not there");
		grid_end_row(&g);
		buf_release(&path);
	}
	if (absent) {
		grid_cell(&g, DIM,
			  "%lld root%s not there yet (--all lists them)",
			  absent, plural(absent));
		grid_end_row(&g);
	}
	print_section(out, "Roots:", &g);
}

static void print_readers(struct output *out, json_object *o)
{
	struct grid g = { 0 };

	JSON_EACH (reader, json_get(o, "readers")) {
		long long files = json_int(reader.v, "transcripts"),
			  records = json_int(reader.v, "records"),
			  unknown = json_int(reader.v, "unknown");

		grid_text(&g, PLAIN, json_text(reader.v, "harness"));
		grid_cell(&g, PLAIN, "%lld transcript%s", files, plural(files));
		grid_cell(&g, PLAIN, "%lld record%s", records, plural(records));
		if (unknown)
			grid_cell(&g, DIM, "%lld unknown, passed over",
				  unknown);
		grid_end_row(&g);
	}
	print_section(out, "Sessions:", &g);
}

static void cell_size(struct grid *g, int64_t bytes)
{
	if (bytes < (int64_t)MIB)
		grid_cell(g, PLAIN, "%6.0f KiB", (double)bytes / 1024);
	else
		grid_cell(g, PLAIN, "%6.1f MiB", (double)bytes / MIB);
}

static void print_size(struct output *out, json_object *o)
{
	static const char *const parts[][2] = {
		{ "total", "in all" },
		{ "content", "content of versions" },
		{ "fingerprints", "fingerprints" },
		{ "record", "the chain, its indexes and its log" },
		{ "runtime", "copies of logs and databases" },
		{ "quarantine", "quarantine" },
		{ "free", "unused, until 'skilltrail gc'" },
	};
	json_object *size = json_get(o, "size");
	struct grid g = { 0 };

	for (size_t i = 0; i < LEN(parts); i++) {
		if (!json_int(size, parts[i][0]))
			continue;
		cell_size(&g, json_int(size, parts[i][0]));
		grid_cell(&g, PLAIN, "%s%s", parts[i][1],
			  i == 1 && !json_get(size, "largest")
				  ? " (--all names the largest skills)"
				  : "");
		grid_end_row(&g);
	}
	print_section(out, "Size:", &g);
	JSON_EACH (skill, json_get(size, "largest")) {
		long long versions = json_int(skill.v, "versions");
		struct buf path = { 0 };

		path_abbreviate(&path, json_text(skill.v, "path").p);
		cell_size(&g, json_int(skill.v, "bytes"));
		grid_text(&g, PLAIN, buf_span(&path));
		grid_cell(&g, DIM, "%lld version%s", versions,
			  plural(versions));
		grid_end_row(&g);
		buf_release(&path);
	}
	print_section(out, "Most content:", &g);
}

static void print_revocations(struct output *out, json_object *o)
{
	struct grid g = { 0 };

	JSON_EACH (r, json_get(o, "revocations")) {
		grid_cell(&g, YELLOW, "%lld", (long long)json_int(r.v, "id"));
		grid_cell(&g, DIM, "%s", output_time(time_at(r.v, "time")).s);
		grid_text(&g, PLAIN, json_text(r.v, "mode"));
		grid_text(&g, PLAIN, json_text(r.v, "source"));
		grid_end_row(&g);
	}
	print_section(out, "Revocations:", &g);
}

static void print_ignored(struct output *out, json_object *o)
{
	struct grid g = { 0 };

	JSON_EACH (folder, json_get(o, "ignored")) {
		struct buf path = { 0 };

		path_abbreviate(&path, json_text(folder.v, "").p);
		grid_text(&g, DIM, buf_span(&path));
		grid_end_row(&g);
		buf_release(&path);
	}
	print_section(out, "Ignored folders:", &g);
}

static void print_not_covered(struct output *out, json_object *o)
{
	struct grid g = { 0 };

	JSON_EACH (file, json_get(o, "not_covered")) {
		struct buf path = { 0 };

		path_abbreviate(&path, json_text(file.v, "path").p);
		grid_text(&g, PLAIN, buf_span(&path));
		grid_text(&g, DIM, json_text(file.v, "reason"));
		grid_end_row(&g);
		buf_release(&path);
	}
	print_section(out, "Not covered:", &g);
}

static void add_gap(struct grid *g, json_object *o)
{
	struct gap gap = { json_text(o, "cause").p, json_text(o, "path").p,
			   json_text(o, "detail").p, time_at(o, "from"),
			   time_at(o, "time") };
	struct buf text = { 0 };

	if (gap.to)
		grid_cell(g, DIM, "%s", output_time(gap.to).s);
	format_gap(&text, &gap);
	grid_cell(g, RED, "%s", gap_label(&gap));
	grid_text(g, PLAIN, buf_span(&text));
	grid_end_row(g);
	buf_release(&text);
}

static void add_warning(struct grid *g, const char *label, char *text)
{
	grid_cell(g, RED, "%s", label);
	grid_text(g, PLAIN, span_of(text));
	grid_end_row(g);
	free(text);
}

static void warn_blind(struct grid *g, json_object *reader)
{
	struct buf text = { 0 };

	buf_addf(&text, "the %s reader is blind: it cannot make sense of ",
		 json_text(reader, "harness").p);
	path_abbreviate(&text, json_text(reader, "transcript").p);
	buf_adds(&text, "; a newer skilltrail may");
	add_warning(g, "BLIND", buf_detach(&text));
}

static void print_warnings(struct output *out, json_object *o)
{
	long long uncovered = json_int(o, "uncovered"),
		  lines = json_int(o, "unreadable_lines");
	struct grid g = { 0 };

	JSON_EACH (notice, json_get(o, "notices"))
		add_gap(&g, notice.v);
	JSON_EACH (reader, json_get(o, "readers"))
		if (json_true(reader.v, "blind"))
			warn_blind(&g, reader.v);
	JSON_EACH (skill, json_get(o, "refused"))
		add_warning(&g, "REVOKED",
			    xformat("%s is still in service: %s",
				    json_text(skill.v, "skill").p,
				    json_text(skill.v, "reason").p));
	if (json_get(o, "unfinished"))
		add_warning(&g, "UNFINISHED",
			    xformat("%s %s has not ended; if it was cut short, "
				    "'skilltrail sync' finishes it",
				    json_text(o, "unfinished.action").p,
				    json_text(o, "unfinished.subject").p));
	if (uncovered)
		add_warning(
			&g, "UNCOVERED",
			xformat("%lld skill%s last seen under a root that is "
				"no longer set",
				uncovered, plural(uncovered)));
	if (lines)
		add_warning(&g, "SKIPPED",
			    xformat("%lld transcript line%s that held no JSON "
				    "object",
				    lines, plural(lines)));
	if (json_str(o, "key.fault"))
		add_warning(&g, "KEY",
			    xformat("the fingerprint key is %s; 'skilltrail "
				    "sync' replaces it",
				    json_str(o, "key.fault")));
	if (json_int(o, "key.replacements"))
		add_warning(&g, "KEY",
			    xformat("the fingerprint key was lost, and "
				    "replaced on %s",
				    output_time(time_at(o, "key.replaced")).s));
	print_section(out, "Warnings:", &g);
}

static void print_gaps(struct output *out, json_object *o, bool all)
{
	struct grid g = { 0 };

	JSON_EACH (gap, json_get(o, "recent_gaps"))
		if (all || gap.i < GAPS_SHOWN)
			add_gap(&g, gap.v);
	print_section(out, "Latest gaps:", &g);
}

static enum status run(struct invocation *in)
{
	json_object *o =
		in->json ? json_object_get(in->json) : json_object_new_object();
	const struct watcher *w = &in->watcher;

	json_set_bool(o, "watching", w->answered);
	json_set_time(o, "since", w->since);
	json_set_str(o, "backend", w->backend[0] ? w->backend : NULL);
	json_set_str(o, "backend_note",
		     w->backend_note[0] ? w->backend_note : NULL);
	json_set(o, "pid", w->pid ? json_object_new_int64(w->pid) : NULL);
	json_set_str(o, "home", path_home());
	status_add(o, in->store);
	status_add_size(o, in->store,
			flag(in, "all") ||
				json_int(o, "versions") <= FEW_VERSIONS);
	answer_status(o, in->store);
	if (!in->json) {
		print_head(&in->out, w, o);
		print_roots(&in->out, o, flag(in, "all"));
		print_readers(&in->out, o);
		print_size(&in->out, o);
		print_ignored(&in->out, o);
		print_not_covered(&in->out, o);
		print_revocations(&in->out, o);
		print_warnings(&in->out, o);
		print_gaps(&in->out, o, flag(in, "all"));
	}
	json_object_put(o);
	return STATUS_FINE;
}

const struct command status_command = {
	.name = "status",
	.operands = "",
	.summary = "say whether it is recording, what it covers and what it "
		   "missed",
	.run = run,
	.flags = { { "all", NULL,
		     "also list absent roots, more gaps and the largest skills",
		     0 } },
	.reports = true,
	.queries = true,
};
