#include <errno.h>
#include <unistd.h>

#include "agent/cli/command.h"
#include "scanner/base/path.h"
#include "scanner/check/policy.h"
#include "scanner/check/verdict.h"
#include "scanner/rule/sarif.h"

/* Places that are printed for a finding, beside the first. */
#define COPIES_SHOWN 10

struct check_result {
	struct repo_verdict verdict;
	const char *base;
	bool all;
	size_t open[LEVELS], acknowledged, quiet;
};

static bool is_listed(const struct check_result *r,
		      const struct repo_finding *f)
{
	return r->all || !(f->reason || f->excuse);
}

static bool fails(const struct check_result *r)
{
	return r->open[LEVEL_ERROR] || r->open[LEVEL_WARNING];
}

static void count_findings(struct check_result *r)
{
	EACH (f, r->verdict.findings)
		if (f->reason)
			r->acknowledged++;
		else if (f->excuse)
			r->quiet++;
		else
			r->open[f->level]++;
}

static const char *format_place(struct buf *text, const struct repo_place *p)
{
	buf_resize(text, 0);
	buf_addf(text, p->line ? "%s:%zu" : "%s", p->file, p->line);
	return buf_str(text);
}

/* Every line starts with words of ours, since a CI system obeys some starts. */
static void print_finding(struct output *out, const struct repo_finding *f)
{
	static const enum colour colours[LEVELS] = { RED, YELLOW, CYAN };
	struct buf text = { 0 };

	output_line(out, f->reason ? DIM : colours[f->level], "%s  %s  %s",
		    level_name(f->level), f->rule,
		    format_place(&text, f->places.v));
	if (f->text)
		output_line(out, PLAIN, "    | %s", f->text);
	output_line(out, PLAIN, "    why: %s%s",
		    f->detail ? f->detail : f->summary,
		    f->undecided ? ", perhaps: the search gave up" : "");
	if (f->excuse)
		output_line(out, PLAIN, "    but it is part of a %s",
			    excuse_name(f->excuse));
	for (size_t i = 1; i < MIN(f->places.n, COPIES_SHOWN + 1); i++)
		output_line(out, PLAIN, "    also %s",
			    format_place(&text, &f->places.v[i]));
	if (f->places.n > COPIES_SHOWN + 1)
		output_line(out, DIM, "    and %zu more copies",
			    f->places.n - COPIES_SHOWN - 1);
	if (f->reason)
		output_line(out, DIM, "    acknowledged: %s", f->reason);
	output_line(out, DIM, "    id: %s", f->id);
	buf_addc(&out->text, '\n');
	buf_release(&text);
}

static void print_total(struct output *out, const struct check_result *r)
{
	const struct repo_verdict *v = &r->verdict;
	struct buf text = { 0 };

	for (enum level level = 0; level < LEVEL_OFF; level++)
		if (r->open[level])
			buf_addf(&text, "%s%zu %s%s", text.n ? ", " : "",
				 r->open[level], level_name(level),
				 plural((int64_t)r->open[level]));
	if (!text.n)
		buf_adds(&text, "no findings");
	if (r->base)
		buf_addf(&text, " since %s,", r->base);
	buf_addf(&text, " in %zu skill%s and %zu other item%s", v->skills,
		 plural((int64_t)v->skills), v->other_items,
		 plural((int64_t)v->other_items));
	if (r->acknowledged)
		buf_addf(&text, "; %zu acknowledged", r->acknowledged);
	if (v->unexamined.n)
		buf_addf(&text, "; %zu not examined", v->unexamined.n);
	output_line(out, fails(r) ? BOLD : PLAIN, "%s", buf_str(&text));
	buf_release(&text);
}

static void print(struct output *out, const struct check_result *r)
{
	const struct repo_verdict *v = &r->verdict;

	EACH (f, v->findings)
		if (is_listed(r, f))
			print_finding(out, f);
	EACH (what, v->unexamined)
		output_line(out, RED, "not examined: %s", *what);
	if (!v->skills && !v->other_items && !v->findings.n && !v->unexamined.n)
		output_line(out, PLAIN,
			    "no skills or other items in '%s', so nothing to "
			    "check",
			    v->top);
	else
		print_total(out, r);
	if (r->quiet && !r->all)
		output_line(out, DIM,
			    "--all also lists %zu in tests and prohibitions.",
			    r->quiet);
	if (!fails(r))
		return;
	output_line(
		out, DIM,
		"To accept a finding, add 'ID: REASON' to " POLICY_ACKNOWLEDGED
		".");
	if (r->base)
		output_line(
			out, DIM,
			"That file is read from %s, so %s it on its own first.",
			r->base, str_eq(r->base, "HEAD") ? "commit" : "merge");
}

static void encode_place(json_object *o, const struct repo_place *p)
{
	json_set_str(o, "file", p->file);
	json_set_int(o, "line", (int64_t)p->line);
}

static void encode_finding(json_object *o, const struct repo_finding *f)
{
	json_object *copies;

	json_set_str(o, "id", f->id);
	json_set_str(o, "rule", f->rule);
	json_set_str(o, "level", level_name(f->level));
	json_set_str(o, "summary", f->summary);
	json_set_str(o, "kind", f->kind);
	encode_place(o, f->places.v);
	json_set_str(o, "text", f->text);
	json_set_str(o, "detail", f->detail);
	json_set_bool(o, "undecided", f->undecided);
	json_set_str(o, "excuse", excuse_name(f->excuse));
	if (f->reason)
		json_set_str(json_set_object(o, "acknowledgement"), "reason",
			     f->reason);
	else
		json_set(o, "acknowledgement", NULL);
	copies = json_set_array(o, "copies");
	EACH (place, f->places)
		encode_place(json_add_object(copies), place);
}

static void encode(json_object *o, const struct check_result *r)
{
	const struct repo_verdict *v = &r->verdict;
	json_object *list = json_set_array(o, "findings");

	EACH (f, v->findings)
		if (is_listed(r, f))
			encode_finding(json_add_object(list), f);
	json_set_str(o, "top", v->top);
	json_set_str(o, "base", *v->base.tip.s ? v->base.tip.s : NULL);
	json_set_str(o, "merge_base", *v->base.fork.s ? v->base.fork.s : NULL);
	json_set_int(o, "skills", (int64_t)v->skills);
	json_set_int(o, "other_items", (int64_t)v->other_items);
	json_set_int(o, "acknowledged", (int64_t)r->acknowledged);
	json_set_strings(o, "unexamined", &v->unexamined);
}

static void add_results(json_object *log, const char *top,
			const struct repo_finding *f)
{
	struct buf message = { 0 };

	buf_adds(&message, f->detail ? f->detail : f->summary);
	if (f->text)
		buf_addf(&message, ": %s", f->text);
	buf_addf(&message, " (id %s)", f->id);
	EACH (place, f->places) {
		char *path = path_join(top, place->file);
		json_object *o = sarif_add_result(
			log,
			&(struct sarif_result){ .rule = f->rule,
						.level = level_name(f->level),
						.message = buf_str(&message),
						.key = f->id,
						.path = path,
						.base = top,
						.line = (int64_t)place->line });

		if (f->reason) {
			o = json_add_object(json_set_array(o, "suppressions"));
			json_set_str(o, "kind", "external");
			json_set_str(o, "justification", f->reason);
		}
		free(path);
	}
	buf_release(&message);
}

static json_object *make_sarif(const struct check_result *r)
{
	json_object *log = sarif_new();
	struct table rules = { 0 };

	EACH (f, r->verdict.findings) {
		if (!is_listed(r, f))
			continue;
		if (table_add(&rules, span_of(f->rule)))
			sarif_add_rule(log, f->rule, f->summary, f->help);
		add_results(log, r->verdict.top, f);
	}
	EACH (what, r->verdict.unexamined)
		sarif_add_failure(log, *what);
	table_release(&rules, NULL);
	return log;
}

/*
 * CI systems obey "##[" and "##vso[" anywhere in a line, so the second "#"
 * becomes `hash`. JSON has them only in strings, where an escape will do.
 */
static void disarm(struct buf *text, const char *hash)
{
	struct span rest = buf_span(text);
	struct buf safe = { 0 };

	for (size_t at; (at = span_find(rest, "##")) < rest.n;) {
		struct span after = span_skip(rest, at + 2);
		bool armed = span_starts(
			span_skip(after, span_word(after, "").n), "[");

		buf_add(&safe, span_take(rest, at + 1));
		buf_adds(&safe, armed ? hash : "");
		rest = span_skip(rest, at + 1 + armed);
	}
	buf_add(&safe, rest);
	buf_release(text);
	*text = safe;
}

static void disarm_error(void)
{
	char *message = error_take_message();
	struct span rest = span_of(message), line;
	struct buf text = { 0 };

	while (span_cut(&rest, '\n', &line)) {
		buf_resize(&text, 0);
		buf_add(&text, line);
		disarm(&text, "\\x23");
		error_fault("%s", buf_str(&text));
	}
	buf_release(&text);
	free(message);
}

static void output_result(struct invocation *in, const struct check_result *r)
{
	json_object *o = flag(in, "sarif") ? make_sarif(r) : in->json;

	if (in->json)
		encode(o, r);
	if (o)
		output_json(&in->out, o);
	else
		print(&in->out, r);
	disarm(&in->out.text, o ? "\\u0023" : "\\x23");
	json_object_put(o);
	in->json = NULL;
}

/* So that nothing of the user's is read, and everyone gets the same result. */
static void forget_environment(void)
{
	struct strings names = { 0 };

	for (char **v = environ; v && *v; v++) {
		struct span name = { *v, strcspn(*v, "=") };

		if (!span_starts(name, "LD_") &&
		    !span_ends(name, "SAN_OPTIONS"))
			PUSH(names, span_dup(name));
	}
	EACH (name, names)
		unsetenv(*name);
	strings_release(&names);
}

/* Returns the real path, or fails with NULL. */
static char *find_folder(const char *given)
{
	char *dir = realpath(given, NULL);
	struct stat st;

	if (dir && stat(dir, &st) == 0 && S_ISDIR(st.st_mode))
		return dir;
	error_invalid("cannot check '%s': %s", given,
		      strerror(dir ? ENOTDIR : errno));
	free(dir);
	return NULL;
}

/* A work tree that has no .git is known only from the environment. */
static void find_own_repository(const char *cwd, struct git_layout *out)
{
	const char *dir = getenv("GIT_DIR"), *tree = getenv("GIT_WORK_TREE");
	char *path;

	if ((git_layout_around(cwd, out) && !tree) || !dir)
		return;
	git_layout_release(out);
	path = path_resolve(cwd, dir);
	if (git_layout_at(path, out)) {
		free(path);
		free(out->top);
		path = path_resolve(cwd, tree ? tree : ".");
		out->top = path_real(path);
	} else {
		git_layout_around(cwd, out);
	}
	free(path);
}

/*
 * What git tells a hook holds only for the hook's own repository. Returns the
 * index that it names, or NULL.
 */
static char *find_repository(const char *dir, struct git_layout *out)
{
	const char *given = getenv("GIT_INDEX_FILE");
	char *cwd = getcwd(NULL, 0), *index = NULL;
	struct git_layout own = { 0 };

	if (cwd)
		find_own_repository(cwd, &own);
	git_layout_around(dir, out);
	if (own.top && path_below(dir, own.top) &&
	    (!out->top || path_below(own.top, out->top))) {
		git_layout_release(out);
		*out = own;
		index = given && *given ? path_resolve(own.top, given) : NULL;
	} else {
		git_layout_release(&own);
	}
	free(cwd);
	return index;
}

/* A container may have a read-only root, or a TMPDIR that is not there. */
static char *find_temporary_folder(void)
{
	const char *folders[] = { getenv("TMPDIR"), "/tmp", "/dev/shm" };

	for (size_t i = 0; i < LEN(folders); i++)
		if (folders[i] && *folders[i] == '/' &&
		    access(folders[i], W_OK | X_OK) == 0)
			return xstrdup(folders[i]);
	return xstrdup("/tmp");
}

static enum status run(struct invocation *in)
{
	struct check_result r = { .base = flag(in, "base"),
				  .all = flag(in, "all") };
	char *tmp = find_temporary_folder();
	char *dir = find_folder(in->count ? in->operands[0] : ".");
	struct git_layout layout = { 0 };
	char *index = dir ? find_repository(dir, &layout) : NULL;
	struct repo_request request = {
		dir,   &layout, r.base, flag(in, "head"), flag(in, "staged"),
		index, tmp
	};
	enum status status = STATUS_FAILED;

	forget_environment();
	if (in->json && flag(in, "sarif")) {
		error_invalid("--json and --sarif do not go together");
	} else if (request.head && request.staged) {
		error_invalid("--head and --staged do not go together");
	} else if (dir && repo_verdict_make(&r.verdict, &request) == 0) {
		count_findings(&r);
		output_result(in, &r);
		status = fails(&r)		  ? STATUS_FINDINGS
			 : r.verdict.unexamined.n ? STATUS_BLIND
						  : STATUS_FINE;
	}
	disarm_error();
	repo_verdict_release(&r.verdict);
	git_layout_release(&layout);
	free(index);
	free(dir);
	free(tmp);
	return status;
}

const struct command check_command = {
	.name = "check",
	.operands = "[DIRECTORY]",
	.summary = "judge a repository, or a change to it, without a store",
	.max = 1,
	.run = run,
	.flags = { { "all", NULL,
		     "list acknowledged findings, tests and prohibitions too",
		     0 },
		   { "base", "REF", "only what has changed since this commit",
		     0 },
		   { "head", "REF", "judge this commit, not the work tree", 0 },
		   { "sarif", NULL, "print a SARIF log", 0 },
		   { "staged", NULL, "judge git's index, not the work tree",
		     0 } },
	.reports = true,
	.bare = true,
};
