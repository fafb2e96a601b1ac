#include "agent/store/status.h"
#include "agent/cli/cells.h"
#include "agent/cli/containing.h"
#include "agent/lineage/repositories.h"
#include "agent/revoke/resolve.h"
#include "scanner/base/path.h"

#define GAPS_SHOWN 5
#define LARGEST_SKILLS 5

/* Up to this many versions, finding the largest skills takes no time. */
#define FEW_VERSIONS 500

struct large_skill {
	struct version latest;
	int64_t bytes;
};

struct status_result {
	const struct watcher *watcher;
	const char *state_dir;
	bool all;
	struct store_status store;
	struct revocation_status revocations;
	struct repository_problems repositories;
	struct disk_usage size;
	bool has_largest;
	VEC(struct large_skill) largest;
};

static void print_watcher(struct output *out, const struct watcher *w)
{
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
}

static void add_count(struct buf *line, long long n, const char *noun)
{
	buf_addf(line, "%s%lld %s%s", line->n ? ", " : "", n, noun, plural(n));
}

/* Prints a grid under its title, unless it is empty, and empties it. */
static void print_section(struct output *out, const char *title, struct grid *g)
{
	if (g->cells.n)
		buf_addf(&out->text, "\n%s\n", title);
	g->indent = 2;
	grid_print(g, out);
}

static void cell_path(struct grid *g, enum colour colour, const char *path)
{
	struct buf text = { 0 };

	path_abbreviate(&text, path);
	grid_buf(g, colour, &text);
}

static void cell_count(struct grid *g, enum colour colour, long long n,
		       const char *noun)
{
	grid_cell(g, colour, "%lld %s%s", n, noun, plural(n));
}

static void print_roots(struct output *out, const struct status_result *r)
{
	struct grid g = { 0 };
	long long absent = 0;

	EACH (root, r->store.roots) {
		if (!r->all && !root->exists) {
			absent++;
			continue;
		}
		cell_path(&g, PLAIN, root->path);
		if (root->exists)
			cell_count(&g, PLAIN, root->skills, "skill");
		else
			grid_cell(&g, DIM, "not there");
		grid_end_row(&g);
	}
	if (absent) {
		grid_cell(&g, DIM,
			  "%lld root%s not there yet (--all lists them)",
			  absent, plural(absent));
		grid_end_row(&g);
	}
	print_section(out, "Roots:", &g);
}

static void cell_size(struct grid *g, int64_t bytes)
{
	if (bytes < (int64_t)MIB)
		grid_cell(g, PLAIN, "%6.0f KiB", (double)bytes / 1024);
	else
		grid_cell(g, PLAIN, "%6.1f MiB", (double)bytes / MIB);
}

static void row_size(struct grid *g, int64_t bytes, const char *what)
{
	if (!bytes)
		return;
	cell_size(g, bytes);
	grid_cell(g, PLAIN, "%s", what);
	grid_end_row(g);
}

static void print_size(struct output *out, const struct status_result *r)
{
	struct grid g = { 0 };

	row_size(&g, r->size.total, "in all");
	row_size(&g, r->size.content,
		 r->has_largest ? "content of versions"
				: "content of versions (--all names the "
				  "largest skills)");
	row_size(&g, r->size.fingerprints, "fingerprints");
	row_size(&g, r->size.record, "the chain, its indexes and its log");
	row_size(&g, r->size.runtime, "copies of logs and databases");
	row_size(&g, r->size.quarantine, "quarantine");
	row_size(&g, r->size.free, "unused, until 'skilltrail gc'");
	print_section(out, "Size:", &g);
	EACH (skill, r->largest) {
		cell_size(&g, skill->bytes);
		cell_path(&g, PLAIN,
			  skill->latest.path ? skill->latest.path : "");
		cell_count(&g, DIM, skill->latest.number, "version");
		grid_end_row(&g);
	}
	print_section(out, "Most content:", &g);
}

/* The entry that counts the folders that are not listed has no path. */
static const char *ignored_name(const struct coverage_note *n)
{
	return *n->path ? n->path : n->detail;
}

static void row_gap(struct grid *g, const struct gap *gap)
{
	struct buf text = { 0 };

	if (gap->to)
		grid_cell(g, DIM, "%s", output_time(gap->to).s);
	format_gap(&text, gap);
	grid_cell(g, RED, "%s", gap_label(gap));
	grid_buf(g, PLAIN, &text);
	grid_end_row(g);
}

/* Frees `text`. */
static void add_warning(struct grid *g, const char *label, char *text)
{
	grid_cell(g, RED, "%s", label);
	grid_text(g, PLAIN, span_of(text));
	grid_end_row(g);
	free(text);
}

static void print_warnings(struct output *out, const struct store_status *s,
			   const struct revocation_status *r)
{
	long long uncovered = s->uncovered, lines = s->unreadable_lines;
	struct grid g = { 0 };

	EACH (n, s->coverage)
		row_gap(&g,
			&(struct gap){ n->cause, n->path, n->detail, 0, 0 });
	EACH (reader, s->readers) {
		struct buf text = { 0 };

		if (!reader->blind_on)
			continue;
		buf_addf(&text,
			 "the %s reader is blind: it cannot make sense of ",
			 reader->harness);
		path_abbreviate(&text, reader->blind_on);
		buf_adds(&text, "; a newer skilltrail may");
		add_warning(&g, "BLIND", buf_detach(&text));
	}
	EACH (skill, r->refused)
		add_warning(&g, "REVOKED",
			    xformat("%s is still in service: %s%s%s",
				    skill->name, skill->reason,
				    skill->held ? "; " : "",
				    span_of(skill->held).p));
	EACH (skill, r->unresolved) {
		struct buf path = { 0 };

		path_abbreviate(&path, skill->path);
		add_warning(&g, "UNRESOLVED",
			    xformat("%s: %s", buf_str(&path), skill->reason));
		buf_release(&path);
	}
	if (r->unresolved.n)
		add_warning(
			&g, "",
			xstrdup("if one is fine: skilltrail waive PATH --yes; "
				"if not, edit it, or revoke with --mode "
				"strict"));
	if (r->unfinished.id)
		add_warning(&g, "UNFINISHED",
			    xformat("%s %s has not ended; if it was cut short, "
				    "'skilltrail sync' finishes it",
				    r->unfinished.action,
				    r->unfinished.subject));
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
	if (s->key.fault)
		add_warning(&g, "KEY",
			    xformat("the fingerprint key is %s; 'skilltrail "
				    "sync' replaces it",
				    s->key.fault));
	if (s->key.replacements)
		add_warning(&g, "KEY",
			    xformat("the fingerprint key was lost, and "
				    "replaced on %s",
				    output_time(s->key.replaced).s));
	print_section(out, "Warnings:", &g);
}

static void print(struct output *out, const struct status_result *r)
{
	const struct store_status *s = &r->store;
	long long backlog = s->backlog;
	struct buf line = { 0 };
	struct grid g = { 0 };

	print_watcher(out, r->watcher);
	add_count(&line, s->skills, "skill");
	if (s->other_items)
		add_count(&line, s->other_items, "other file");
	add_count(&line, s->versions, "version");
	add_count(&line, s->sessions, "session");
	add_count(&line, s->sources, "source");
	add_count(&line, s->gaps, "gap");
	buf_adds(&line, " in ");
	path_abbreviate(&line, r->state_dir);
	output_line(out, PLAIN, "%s", buf_str(&line));
	buf_release(&line);
	if (backlog)
		output_line(out, YELLOW, "Backlog: %lld version%s to attribute",
			    backlog, plural(backlog));
	print_roots(out, r);

	EACH (reader, s->readers) {
		grid_cell(&g, PLAIN, "%s", reader->harness);
		cell_count(&g, PLAIN, reader->transcripts, "transcript");
		cell_count(&g, PLAIN, reader->records, "record");
		if (reader->unknown)
			grid_cell(&g, DIM, "%lld unknown, passed over",
				  (long long)reader->unknown);
		grid_end_row(&g);
	}
	print_section(out, "Sessions:", &g);
	print_size(out, r);

	EACH (n, s->ignored) {
		cell_path(&g, DIM, ignored_name(n));
		grid_end_row(&g);
	}
	print_section(out, "Ignored folders:", &g);
	EACH (n, s->not_covered) {
		cell_path(&g, PLAIN, n->path);
		grid_cell(&g, DIM, "%s", n->detail);
		grid_end_row(&g);
	}
	print_section(out, "Not covered:", &g);
	EACH (p, r->repositories) {
		cell_path(&g, PLAIN, p->path);
		cell_count(&g, PLAIN, p->skills, "skill");
		grid_cell(&g, YELLOW, "%s", p->problem);
		grid_end_row(&g);
	}
	print_section(out,
		      "Repositories that cannot be fully read (" REPOSITORY_LOSS
		      "):",
		      &g);

	EACH (it, r->revocations.in_force) {
		struct buf label = { 0 };

		label_revocation(&label, r->revocations.store, it);
		grid_cell(&g, YELLOW, "%lld", (long long)it->id);
		grid_cell(&g, DIM, "%s", output_time(it->time).s);
		grid_cell(&g, PLAIN, "%s", revoke_mode_name(it->mode));
		grid_buf(&g, PLAIN, &label);
		grid_end_row(&g);
	}
	print_section(out, "Revocations:", &g);
	print_warnings(out, s, &r->revocations);
	for (size_t i = 0; i < s->recent_gaps.n; i++)
		if (r->all || i < GAPS_SHOWN)
			row_gap(&g, &s->recent_gaps.v[i].gap);
	print_section(out, "Latest gaps:", &g);
}

static const char *or_null(const char *s)
{
	return *s ? s : NULL;
}

static json_object *encode_gap(json_object *list, const char *cause,
			       const char *path, const char *detail)
{
	json_object *o = json_add_object(list);

	json_set_str(o, "cause", cause);
	json_set_str(o, "path", or_null(path));
	json_set_str(o, "detail", detail);
	return o;
}

static void encode_coverage(json_object *o, const struct store_status *s)
{
	json_object *list = json_set_array(o, "roots"), *item;

	EACH (root, s->roots) {
		item = json_add_object(list);
		json_set_str(item, "path", root->path);
		json_set_bool(item, "exists", root->exists);
		json_set_int(item, "skills", root->skills);
	}
	list = json_set_array(o, "readers");
	EACH (reader, s->readers) {
		item = json_add_object(list);
		json_set_str(item, "harness", reader->harness);
		json_set_int(item, "transcripts", reader->transcripts);
		json_set_int(item, "records", reader->records);
		json_set_int(item, "unknown", reader->unknown);
		json_set_int(item, "unreadable", reader->unreadable);
		json_set_bool(item, "blind", reader->blind_on);
		json_set_str(item, "transcript", reader->blind_on);
	}
	json_set_int(o, "unreadable_lines", s->unreadable_lines);
	list = json_set_array(o, "recent_gaps");
	EACH (past, s->recent_gaps) {
		const struct gap *gap = &past->gap;

		item = encode_gap(list, gap->cause, gap->path, gap->detail);
		json_set_time(item, "time", gap->to);
		json_set_time(item, "from", gap->from);
	}
	list = json_set_array(o, "notices");
	EACH (n, s->coverage)
		encode_gap(list, n->cause, n->path, n->detail);
	list = json_set_array(o, "ignored");
	EACH (n, s->ignored)
		json_add_str(list, ignored_name(n));
	list = json_set_array(o, "not_covered");
	EACH (n, s->not_covered) {
		item = json_add_object(list);
		json_set_str(item, "path", or_null(n->path));
		json_set_str(item, "reason", n->detail);
	}
}

static void encode_repositories(json_object *list,
				const struct repository_problems *problems)
{
	EACH (p, *problems) {
		json_object *o = json_add_object(list);

		json_set_str(o, "path", p->path);
		json_set_str(o, "reason", p->problem);
		json_set_int(o, "skills", p->skills);
	}
}

static void encode_size(json_object *o, const struct status_result *r)
{
	json_object *list = r->has_largest ? json_object_new_array() : NULL;

	json_set_int(o, "total", r->size.total);
	json_set_int(o, "content", r->size.content);
	json_set_int(o, "fingerprints", r->size.fingerprints);
	json_set_int(o, "record", r->size.record);
	json_set_int(o, "runtime", r->size.runtime);
	json_set_int(o, "quarantine", r->size.quarantine);
	json_set_int(o, "free", r->size.free);
	json_set(o, "largest", list);
	EACH (skill, r->largest) {
		o = json_add_object(list);
		json_set_str(o, "skill", skill->latest.name);
		json_set_str(o, "kind", item_kind_name(skill->latest.kind));
		json_set_str(o, "path", skill->latest.path);
		json_set_int(o, "versions", skill->latest.number);
		json_set_int(o, "bytes", skill->bytes);
	}
}

static void encode(json_object *o, const struct status_result *r)
{
	const struct store_status *s = &r->store;
	const struct watcher *w = r->watcher;
	json_object *key;

	json_set_bool(o, "watching", w->answered);
	json_set_time(o, "since", w->since);
	json_set_str(o, "backend", or_null(w->backend));
	json_set_str(o, "backend_note", or_null(w->backend_note));
	json_set(o, "pid", w->pid ? json_object_new_int64(w->pid) : NULL);
	json_set_str(o, "home", path_home());
	json_set_time(o, "looked", s->last_scan);
	json_set_str(o, "store", r->state_dir);
	json_set_int(o, "entries", s->entries);
	json_set_int(o, "versions", s->versions);
	json_set_int(o, "sessions", s->sessions);
	json_set_int(o, "sources", s->sources);
	json_set_int(o, "history_read", s->history_read);
	json_set_int(o, "backlog", s->backlog);
	json_set_int(o, "fingerprint_bytes", s->fingerprint_bytes);
	json_set_int(o, "gaps", s->gaps);
	json_set_int(o, "skills", s->skills);
	json_set_int(o, "other_items", s->other_items);
	json_set_int(o, "uncovered", s->uncovered);
	encode_coverage(o, s);
	encode_repositories(json_set_array(o, "unreadable_repositories"),
			    &r->repositories);
	key = json_set_object(o, "key");
	json_set_int(key, "replacements", s->key.replacements);
	json_set_time(key, "replaced", s->key.replaced);
	json_set_str(key, "fault", s->key.fault);
	encode_size(json_set_object(o, "size"), r);
	revocation_status_encode(o, &r->revocations);
}

static enum status run(struct invocation *in)
{
	struct status_result r = { .watcher = &in->watcher,
				   .state_dir = store_dir(in->store),
				   .all = flag(in, "all") };
	struct skill_usages skills = { 0 };

	status_get(&r.store, in->store);
	r.size = disk_usage_measure(in->store);
	r.has_largest = r.all || r.store.versions <= FEW_VERSIONS;
	if (r.has_largest)
		disk_usage_by_skill(in->store, &skills);
	for (size_t i = 0; i < MIN(skills.n, LARGEST_SKILLS); i++) {
		struct large_skill skill = { .bytes = skills.v[i].bytes };

		version_latest(in->store, skills.v[i].skill, &skill.latest);
		PUSH(r.largest, skill);
	}
	free(skills.v);
	revocation_status_get(&r.revocations, in->store);
	repository_problems_get(in->store, &r.repositories);
	OUTPUT_RESULT(in, &r, print, encode);
	repository_problems_release(&r.repositories);
	revocation_status_release(&r.revocations);
	EACH (skill, r.largest)
		version_release(&skill->latest);
	free(r.largest.v);
	status_release(&r.store);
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
