#include <unistd.h>

#include "agent/cli/command.h"
#include "agent/notice/notice.h"
#include "agent/notice/reach_context.h"
#include "agent/notice/verdicts.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

#define PLACES_SHOWN 3
#define NOTES_SHOWN 5
#define REQUEST_MAX (32 * MIB)

#define NO_HARNESS "no harness is in use here; name one with --harness"

struct reach_result {
	struct reach_context context;
	char *cwd;
	bool verbose;
	VEC(struct reach_report) reports; /* one for each harness */
};

/* All the routes to one name that have one verdict and reason. */
struct route_group {
	const struct route_verdict *verdict;
	struct buf places;
	size_t count;
};

static const enum colour colours[] = {
	[VERDICT_REACHABLE] = GREEN,
	[VERDICT_DARK] = RED,
	[VERDICT_DUPLICATE] = YELLOW,
	[VERDICT_GONE] = RED,
};

static void print_group(struct output *out, const struct route_group *g)
{
	const struct route_verdict *r = g->verdict;

	buf_adds(&out->text, "  ");
	output_paint(out, colours[r->kind], span_of(verdict_name(r->kind)));
	if (g->count > PLACES_SHOWN)
		output_line(out, PLAIN, " %s: %s and %zu more", r->name,
			    buf_str(&g->places), g->count - PLACES_SHOWN);
	else
		output_line(out, PLAIN, " %s: %s", r->name,
			    buf_str(&g->places));
	if (r->reason)
		output_line(out, PLAIN, "    %s", r->reason);
	if (r->fix)
		output_line(out, CYAN, "    fix: %s", r->fix);
	if (r->compare)
		output_line(out, CYAN, "    compare: %s", r->compare);
}

static void print_routes(struct output *out,
			 const struct reach_context *context,
			 const struct reach_report *report, bool verbose)
{
	VEC(struct route_group) groups = { 0 };
	struct map index = { 0 };

	EACH (route, report->routes) {
		const struct route_verdict *r = route->verdict;
		uint64_t *at =
			map_at(&index, hash_bytes(span_of(r->name)) * 3 ^
					       hash_bytes(span_of(r->reason)));
		struct route_group *g;

		if (!*at || !groups.v) {
			PUSH(groups, (struct route_group){ .verdict = r });
			*at = groups.n;
		}
		g = &groups.v[*at - 1];
		if (g->count++ >= PLACES_SHOWN)
			continue;
		buf_adds(&g->places, g->places.n ? ", " : "");
		reach_context_path(context, &g->places, route->file);
		buf_addf(&g->places, ":%zu", route->line);
	}
	EACH (g, groups) {
		if (verbose || g->verdict->kind != VERDICT_REACHABLE)
			print_group(out, g);
		buf_release(&g->places);
	}
	free(groups.v);
	map_release(&index);
}

static size_t count_findings(const struct reach_report *report)
{
	size_t n = 0;

	EACH (route, report->routes)
		n += route->verdict->kind != VERDICT_REACHABLE;
	return n;
}

static void print_notes(struct output *out, const struct reach_report *report,
			bool verbose)
{
	/* The notes on missing skills come first, and are all shown. */
	size_t shown = verbose ? report->remarks.n
			       : MIN(report->remarks.n,
				     report->missing.n + NOTES_SHOWN);

	for (size_t i = 0; i < shown; i++)
		output_line(out, report->remarks.v[i].route ? PLAIN : DIM,
			    "  note: %s %s", report->remarks.v[i].kind,
			    report->remarks.v[i].text);
	if (shown < report->remarks.n)
		output_line(out, DIM, "  %zu more notes; --verbose lists them",
			    report->remarks.n - shown);
	EACH (skill, report->catalog->skills)
		if (verbose && skill->reason &&
		    catalog_is_best(report->catalog, skill))
			output_line(out, DIM, "  not offered: %s: %s",
				    skill->name, skill->reason);
}

static void print_report(struct output *out,
			 const struct reach_context *context,
			 const struct reach_report *report, bool verbose)
{
	const struct catalog *c = report->catalog;
	size_t skills = 0, offered = 0;
	struct buf routes = { 0 };

	EACH (skill, c->skills) {
		skills += catalog_is_best(c, skill);
		offered += skill->state == LOAD_OFFERED;
	}
	buf_adds(&out->text, out->text.n ? "\n" : "");
	if (report->routes.n || report->unreadable.n)
		buf_addf(&routes, "%zu of %zu route%s reachable",
			 report->routes.n - count_findings(report),
			 report->routes.n, plural((int64_t)report->routes.n));
	else
		buf_adds(&routes, "no routes to check");
	output_line(out, BOLD, "%s: %s; %zu of %zu skill%s offered",
		    c->config->profile->name, buf_str(&routes), offered, skills,
		    plural((int64_t)skills));
	buf_release(&routes);
	if (report->blind)
		output_line(out, report->unreadable.n ? RED : PLAIN,
			    "  BLIND: %s", report->blind);
	if (report->blind && !report->unreadable.n && !report->routes.n &&
	    !report->missing.n)
		output_line(out, PLAIN,
			    "    This is normal: all was read, and there is "
			    "just nothing to check.");
	EACH (what, report->unreadable) {
		struct buf text = { 0 };

		path_abbreviate(&text, *what);
		output_line(out, PLAIN, "    %s", buf_str(&text));
		buf_release(&text);
	}
	print_routes(out, context, report, verbose);
	if (verbose)
		output_line(out, DIM, "  NOT_A_SKILL: %zu other name%s",
			    report->not_skills,
			    plural((int64_t)report->not_skills));
	print_notes(out, report, verbose);
}

static void print(struct output *out, const struct reach_result *r)
{
	EACH (report, r->reports)
		print_report(out, &r->context, report, r->verbose);
}

static void encode(json_object *o, const struct reach_result *r)
{
	json_set_str(o, "directory", r->cwd);
	o = json_set_array(o, "harnesses");
	EACH (report, r->reports)
		verdicts_encode(json_add_object(o), report);
}

static void print_sarif(struct output *out, const struct reach_result *r)
{
	json_object *sarif = verdicts_sarif_new();

	EACH (report, r->reports)
		verdicts_sarif_add(sarif, &r->context.reach.project, report);
	if (!r->reports.n)
		sarif_add_failure(sarif, "BLIND: " NO_HARNESS);
	output_json(out, sarif);
	json_object_put(sarif);
}

/* `only` is the index of a harness, or -1 for all that are in use. */
static enum status judge_all(struct reach_result *r, int only)
{
	struct reach *reach = &r->context.reach;
	bool findings = false, blind = false;

	for (size_t i = 0; i < r->context.profiles.n; i++) {
		struct reach_report report;

		if (!r->context.profiles.v[i].loading.known ||
		    (only >= 0 ? (size_t)only != i : !reach_in_use(reach, i)))
			continue;
		reach_judge(reach, i, &report);
		findings |= count_findings(&report) > 0;
		blind |= report.blind != NULL;
		PUSH(r->reports, report);
	}
	if (findings)
		return STATUS_FINDINGS;
	return blind || !r->reports.n ? STATUS_BLIND : STATUS_FINE;
}

/* For skilltrail-hook, when there is no watcher to ask. */
static enum status answer_hook(struct invocation *in)
{
	struct buf request = { 0 };
	struct reach_cache cache = { 0 };
	json_object *reply;

	if (file_read_fd(STDIN_FILENO, &request, REQUEST_MAX) < 0)
		error_errno("cannot read the request");
	in->store = store_open_reader(in->settings.state_dir);
	reply = notice_answer(&in->settings, in->store, &cache,
			      buf_span(&request), false);
	output_json(&in->out, reply);
	json_object_put(reply);
	reach_cache_release(&cache);
	buf_release(&request);
	store_close(in->store);
	return STATUS_FINE;
}

static enum status run(struct invocation *in)
{
	const char *harness = flag(in, "harness");
	bool repository = flag(in, "repo");
	enum status status = STATUS_FAILED;
	struct reach_result r = { .verbose = flag(in, "verbose") };
	int only = -1;

	if (flag(in, "hook"))
		return answer_hook(in);
	if (reach_context_load(&r.context, &in->settings) < 0 ||
	    (harness &&
	     (only = reach_context_harness(&r.context, harness)) < 0))
		goto out;
	if (in->json && flag(in, "sarif")) {
		error_invalid("--json and --sarif do not go together");
		goto out;
	}
	if (!(r.cwd = getcwd(NULL, 0))) {
		error_errno("cannot tell the working directory");
		goto out;
	}
	/* Only the verdict GONE needs the record. */
	if (!repository) {
		client_wait_here(&in->settings);
		in->store = store_open_reader(in->settings.state_dir);
	}
	r.context.options.all = flag(in, "all");
	reach_context_open(&r.context, in->store, r.cwd,
			   getenv("SKILLTRAIL_ROUTES"), repository);
	status = judge_all(&r, only);
	if (flag(in, "sarif"))
		print_sarif(&in->out, &r);
	else
		OUTPUT_RESULT(in, &r, print, encode);
	if (!r.reports.n && !flag(in, "sarif"))
		log_note("BLIND: " NO_HARNESS);
	EACH (report, r.reports)
		reach_report_release(report);
	free(r.reports.v);
	store_close(in->store);
out:
	reach_context_close(&r.context);
	free(r.cwd);
	return status;
}

const struct command reach_command = {
	.name = "reach",
	.operands = "",
	.summary = "check that the skills your instructions name will load",
	.run = run,
	.flags = { { "harness", "HARNESS",
		     "judge this harness, not those in use", 0 },
		   { "all", NULL, "check the routes inside skills too", 0 },
		   { "repo", NULL, "ignore everything outside the repository",
		     0 },
		   { "verbose", NULL,
		     "list every route, note and skill that is not offered",
		     'v' },
		   { "sarif", NULL, "print a SARIF log", 0 },
		   { "hook", NULL,
		     "answer skilltrail-hook (not for use by hand)", 0 } },
	.reports = true,
};
