#include "agent/cli/changes.h"
#include "agent/cli/operands.h"
#include "agent/replay/inputs.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/shell/shell.h"

#define GIVEN_MAX (16 * MIB)
#define SHOWN 5 /* of a link's lines, and of its missing inputs */

struct replay_result {
	struct replay replay;
	const char *source; /* as the user named it, or NULL */
	bool preview;
};

static int read_given(const char *path, struct buf *out)
{
	if (!path)
		return 0;
	if (input_text(path, out, GIVEN_MAX) < 0)
		return -1;
	return span_trim(buf_span(out)).n
		       ? 0
		       : error_invalid("'%s' is empty", path);
}

static int select_links(struct invocation *in, struct replay *r,
			const char *source, const struct version *v)
{
	const char *revocation = flag(in, "revocation");
	int64_t id;

	if (revocation)
		return parse_id(revocation, &id) < 0
			       ? -1
			       : replay_select_revocation(r, id, v->skill);
	if (!source)
		return replay_select_version(r, v);
	if (operand_source_spec(in->store, &in->settings, source, &r->source) <
	    0)
		return -1;
	return replay_select_descendants(r, v->skill);
}

/* Does all that needs the store. */
static int prepare(struct invocation *in, struct replay *r, const char *source)
{
	struct span rest = span_of(flag(in, "with")), item;
	struct version v = { 0 };
	int rc = 0;

	while (rc == 0 && span_cut(&rest, ':', &item)) {
		char *path = span_dup(item);
		struct buf text = { 0 };

		rc = read_given(path, &text);
		PUSH(r->given.others, text);
		free(path);
	}
	if (rc < 0 || read_given(flag(in, "task"), &r->given.task) < 0 ||
	    read_given(flag(in, "text"), &r->given.source) < 0 ||
	    (in->count &&
	     operand_existing(in->store, in->operands[0], &v) < 0) ||
	    select_links(in, r, source, &v) < 0)
		rc = -1;
	version_release(&v);
	if (rc < 0)
		return -1;
	EACH (t, r->trials)
		if (r->given.source.n &&
		    !str_eq(t->address, r->trials.v[0].address))
			return error_invalid(
				"--text is the text of one source, and these "
				"links have several; name a skill and a "
				"source");
	if (r->scope != REPLAY_DONE)
		return replay_gather(r);
	EACH (t, r->trials)
		trial_end(t, EVIDENCE_INFERRED, "its replays are taken back");
	return 0;
}

static void print_lines(struct output *out, const struct trial *t)
{
	for (size_t i = 0; i < MIN(t->lines.n, SHOWN); i++) {
		const struct trial_line *line = &t->lines.v[i];
		char *counts = t->pairs ? xformat("  %zu with, %zu without",
						  line->present, line->withheld)
					: xstrdup("");

		output_line(out, PLAIN, "  %s:%zu%s  %.200s",
			    view_file(t->view, line->file), line->line + 1,
			    counts, line->text ? line->text : "");
		free(counts);
	}
	if (t->lines.n > SHOWN)
		output_line(out, DIM, "  and %zu more", t->lines.n - SHOWN);
}

static void print_trial(struct output *out, const struct trial *t, bool ran)
{
	static const enum colour colours[EVIDENCES] = {
		[EVIDENCE_CONFIRMED] = RED,
		[EVIDENCE_UNRESOLVED] = YELLOW,
		[EVIDENCE_REJECTED] = GREEN,
	};
	const struct version *v = &t->view->version;
	struct span rest = span_of(t->log), line;

	output_line(out, BOLD, "%s@%lld from %s %s (%s)", v->name,
		    (long long)v->number, source_kind_name(t->source.kind),
		    t->source.locator, evidence_name(t->before));
	print_lines(out, t);
	for (size_t i = 0; i < MIN(t->missing.n, SHOWN); i++)
		output_line(out, DIM, "  not reproduced: %s", t->missing.v[i]);
	if (t->missing.n > SHOWN)
		output_line(out, DIM, "  and %zu more", t->missing.n - SHOWN);
	if (!t->cause)
		output_line(out, PLAIN, "  ready: the task and %zu input%s",
			    t->inputs.n, plural((int64_t)t->inputs.n));
	else
		output_line(out, colours[t->outcome], "  %s%s: %s",
			    ran ? "" : "would be ", evidence_name(t->outcome),
			    t->cause);
	if (!regrade_replaces(t->outcome, t->before))
		output_line(out, PLAIN, "  the earlier outcome stands");
	while (span_cut(&rest, '\n', &line))
		output_line(out, DIM, "  | %.*s", (int)line.n, line.p);
}

static size_t count_outcomes(const struct replay *r, enum evidence outcome)
{
	size_t n = 0;

	EACH (t, r->trials)
		n += t->cause && t->outcome == outcome;
	return n;
}

static void print_plan(struct output *out, const struct replay *r)
{
	const struct runner *runner = &r->settings->runner;
	size_t ready = 0;

	EACH (t, r->trials)
		ready += !t->cause;
	if (ready)
		output_line(out, PLAIN, "%zu runs in a sandbox, %s, of: %s",
			    ready * 2 * (size_t)runner->pairs,
			    runner->network ? "with the network, to which they "
					      "may send session text"
					    : "with no network",
			    runner->command);
	print_preview_end(out);
}

/* The command that acts on an outcome, or NULL if none is needed. */
static char *next_step(const struct trial *t, const char *source)
{
	bool frees = t->outcome == EVIDENCE_REJECTED && t->quarantined &&
		     t->revocation;
	struct buf text = { 0 };

	if (t->outcome != EVIDENCE_CONFIRMED && !frees)
		return NULL;
	buf_addf(&text, "to %s: skilltrail revoke ",
		 frees ? "free what is rejected from quarantine"
		       : "take what is confirmed out of service");
	if (t->revocation)
		buf_addf(&text, "--again %lld", (long long)t->revocation);
	else
		shell_quote(&text,
			    span_of(source ? source : t->source.locator));
	return buf_detach(&text);
}

/* `source` is the one that the user asked about, or NULL. */
static void print_next(struct output *out, const struct replay *r,
		       const char *source)
{
	struct strings said = { 0 };

	EACH (t, r->trials) {
		char *step = next_step(t, source);

		if (step && !strings_has(&said, step)) {
			output_line(out, CYAN, "%s", step);
			strings_add(&said, step);
		}
		free(step);
	}
	if (count_outcomes(r, EVIDENCE_UNRESOLVED))
		output_line(out, CYAN,
			    "replay what is unresolved again, or block it "
			    "with 'skilltrail revoke --mode strict'");
	strings_release(&said);
}

/* Ends the text. Each trial has been printed as it finished. */
static void print(struct output *out, const struct replay_result *result)
{
	static const char *const links[] = {
		[REPLAY_OPEN] = "inferred link that is still undecided",
		[REPLAY_ALL] = "inferred link",
		[REPLAY_DONE] = "link that has been replayed",
	};
	const struct replay *r = &result->replay;

	if (!r->trials.n)
		output_line(out, PLAIN, "there is no %s", links[r->scope]);
	else if (result->preview)
		print_plan(out, r);
	else
		print_next(out, r,
			   result->source ? result->source : r->source.label);
}

static void encode_trial(json_object *o, const struct trial *t, bool ran)
{
	bool replaces = ran && regrade_replaces(t->outcome, t->before);
	json_object *lines;

	version_describe_name(o, &t->view->version);
	trial_encode(o, t);
	json_set_str(o, "outcome", ran ? evidence_name(t->outcome) : NULL);
	json_set_str(o, "evidence",
		     evidence_name(replaces ? t->outcome : t->before));
	json_set_int(o, "inputs", (int64_t)t->inputs.n);
	json_set_str(o, "log", t->log);
	lines = json_set_array(o, "lines");
	EACH (line, t->lines) {
		o = json_add_object(lines);
		json_set_str(o, "file", view_file(t->view, line->file));
		json_set_int(o, "line", (int64_t)line->line + 1);
		json_set_int(o, "present", (int64_t)line->present);
		json_set_int(o, "withheld", (int64_t)line->withheld);
	}
}

static void encode(json_object *o, const struct replay_result *result)
{
	json_object *links = json_set_array(o, "links");

	EACH (t, result->replay.trials)
		encode_trial(json_add_object(links), t, !result->preview);
	json_set_bool(o, "preview", result->preview);
}

/*
 * A trial takes minutes, so each is recorded and printed as soon as it ends. An
 * interrupt then loses only one.
 */
static int run_trials(struct invocation *in, struct replay *r, bool preview)
{
	EACH (t, r->trials) {
		const struct version *v = &t->view->version;

		if (!preview) {
			if (!t->cause && in->out.terminal)
				log_note("replaying %s@%lld", v->name,
					 (long long)v->number);
			trial_run(t, &in->settings.runner, &r->text);
			if (client_run(&in->settings, REQUEST_REPLAY,
				       replay_request(r, t, flag(in, "reason")),
				       NULL) < 0)
				return -1;
		}
		if (!in->json)
			print_trial(&in->out, t, !preview);
		if (output_flush(&in->out) < 0)
			return -1;
	}
	return 0;
}

static enum status run(struct invocation *in)
{
	enum replay_scope scope = flag(in, "undo")    ? REPLAY_DONE
				  : flag(in, "again") ? REPLAY_ALL
						      : REPLAY_OPEN;
	struct replay_result result = { .preview = !flag(in, "yes") };
	struct replay *r = &result.replay;
	struct client client = { .settings = &in->settings };
	enum status status = STATUS_FAILED;
	int sources = (in->count > 1) + !!flag(in, "source") +
		      !!flag(in, "revocation");
	bool ready;

	if (sources > 1 || (!sources && !in->count)) {
		error_invalid("usage: skilltrail replay SKILL[@N] [SOURCE], or "
			      "--source SOURCE, or --revocation ID");
		return STATUS_FAILED;
	}
	result.source = in->count > 1 ? in->operands[1] : flag(in, "source");
	if (client_sync(&client) < 0 ||
	    !(in->store = store_open_reader(in->settings.state_dir)))
		return STATUS_FAILED;
	ready = replay_init(r, in->store, &in->settings, scope) == 0 &&
		prepare(in, r, result.source) == 0 && !store_failed(in->store);
	/* An open reader would hold up the database's checkpoints meanwhile. */
	store_close(in->store);
	if (ready && run_trials(in, r, result.preview) == 0) {
		OUTPUT_RESULT(in, &result, print, encode);
		status = STATUS_FINE;
		if (!result.preview && count_outcomes(r, EVIDENCE_CONFIRMED))
			status = STATUS_FINDINGS;
		else if (!result.preview &&
			 count_outcomes(r, EVIDENCE_UNRESOLVED))
			status = STATUS_BLIND;
	}
	replay_release(r);
	return status;
}

const struct command replay_command = {
	.name = "replay",
	.operands = "[SKILL[@N] [SOURCE]]",
	.summary = "test inferred links: run your agent with and without the "
		   "source",
	.max = 2,
	.run = run,
	.flags = { FLAG_YES,
		   { "source", "SOURCE",
		     "the links of every skill that may hold this", 0 },
		   { "revocation", "ID",
		     "the links that this revocation left unresolved", 0 },
		   { "again", NULL, "also links that a replay has decided", 0 },
		   { "task", "FILE", "what the writer was asked to do", 0 },
		   { "text", "FILE", "the text of the source", 0 },
		   { "with", "FILE:...", "other text that the writer had read",
		     0 },
		   { "undo", NULL, "make the links inferred again", 0 },
		   FLAG_REASON },
	.reports = true,
};
