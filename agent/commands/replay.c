#include "agent/replay/replay.h"
#include "agent/cli/changes.h"
#include "agent/cli/input.h"
#include "agent/cli/operands.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/shell/shell.h"

#define GIVEN_MAX (16 * MIB)
#define SHOWN 5 /* of a link's lines, and of what it lacks */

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

static int read_all_given(const struct invocation *in, struct replay *r)
{
	struct span rest = span_of(flag(in, "with")), item;
	int rc = 0;

	while (rc == 0 && span_cut(&rest, ':', &item)) {
		char *path = span_dup(item);
		struct buf text = { 0 };

		rc = read_given(path, &text);
		PUSH(r->given.others, text);
		free(path);
	}
	if (rc < 0 || read_given(flag(in, "task"), &r->given.task) < 0)
		return -1;
	return read_given(flag(in, "text"), &r->given.source);
}

/* NULL if none was named. */
static const char *named_source(const struct invocation *in)
{
	return in->count > 1 ? in->operands[1] : flag(in, "source");
}

static int select_links(struct invocation *in, struct replay *r,
			struct source_spec *s, const struct version *v)
{
	int64_t id;

	if (flag(in, "revocation"))
		return parse_id(flag(in, "revocation"), &id) < 0
			       ? -1
			       : replay_select_revocation(r, id, s, v->skill);
	if (!named_source(in))
		return replay_select_version(r, v);
	if (operand_source_spec(in->store, &in->settings, named_source(in), s) <
	    0)
		return -1;
	return replay_select_descendants(r, s, v->skill);
}

static int choose(struct invocation *in, struct replay *r,
		  struct source_spec *s)
{
	struct version v = { 0 };
	int rc = in->count ? operand_existing(in->store, in->operands[0], &v)
			   : 0;

	if (rc == 0)
		rc = select_links(in, r, s, &v);
	version_release(&v);
	EACH (t, r->trials)
		if (rc == 0 && r->given.source.n &&
		    !str_eq(t->address, r->trials.v[0].address))
			rc = error_invalid(
				"--text is the text of one source, and "
				"these links have several; name a skill "
				"and a source");
	return rc;
}

static void print_lines(struct output *out, const struct trial *t)
{
	for (size_t i = 0; i < MIN(t->lines.n, SHOWN); i++) {
		const struct trial_line *it = &t->lines.v[i];
		char *counts = t->pairs ? xformat("  %zu with, %zu without",
						  it->present, it->withheld)
					: xstrdup("");

		output_line(out, PLAIN, "  %s:%zu%s  %.200s",
			    view_file(t->page, it->file), it->line + 1, counts,
			    it->text ? it->text : "");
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
	const struct version *v = &t->page->version;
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

static int record(struct invocation *in, const struct replay *r,
		  const struct trial *t)
{
	return client_run(&in->settings, REQUEST_REPLAY,
			  replay_request(r, t, flag(in, "reason")), NULL);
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

static void print_end(struct invocation *in, const struct replay *r,
		      const struct source_spec *s)
{
	if (!r->trials.n)
		output_line(&in->out, PLAIN, "there is no %s",
			    r->which == REPLAY_OPEN
				    ? "inferred link that is still undecided"
			    : r->which == REPLAY_ALL
				    ? "inferred link"
				    : "link that has been replayed");
	else if (flag(in, "yes"))
		print_next(&in->out, r,
			   named_source(in) ? named_source(in) : s->label);
	else
		print_plan(&in->out, r);
}

/* Each outcome is recorded as it comes, so that ^C loses only one. */
static int carry_out(struct invocation *in, struct replay *r)
{
	json_object *list = in->json ? json_set_array(in->json, "links") : NULL;
	bool yes = flag(in, "yes");

	EACH (t, r->trials) {
		if (yes && !t->cause && in->out.terminal)
			log_note("replaying %s@%lld", t->page->version.name,
				 (long long)t->page->version.number);
		if (yes)
			replay_try(r, t);
		if (yes && record(in, r, t) < 0)
			return -1;
		if (list)
			replay_answer(json_add_object(list), t, yes);
		else
			print_trial(&in->out, t, yes);
		if (output_flush(&in->out) < 0)
			return -1;
	}
	return 0;
}

static enum status finish(struct invocation *in, const struct replay *r,
			  const struct source_spec *s)
{
	if (in->json)
		json_set_bool(in->json, "preview", !flag(in, "yes"));
	else
		print_end(in, r, s);
	if (!flag(in, "yes") || r->which == REPLAY_DONE)
		return STATUS_FINE;
	if (count_outcomes(r, EVIDENCE_CONFIRMED))
		return STATUS_FINDINGS;
	return count_outcomes(r, EVIDENCE_UNRESOLVED) ? STATUS_BLIND
						      : STATUS_FINE;
}

static int prepare(struct invocation *in, struct replay *r,
		   struct source_spec *s)
{
	if (text_context_open(&r->text_context, in->store, &in->settings) < 0 ||
	    read_all_given(in, r) < 0 || choose(in, r, s) < 0)
		return -1;
	if (r->which != REPLAY_DONE)
		return replay_gather(r);
	EACH (t, r->trials)
		trial_end(t, EVIDENCE_INFERRED, "its replays are taken back");
	return 0;
}

static enum status run(struct invocation *in)
{
	struct replay r = { .settings = &in->settings,
			    .which = flag(in, "undo")	 ? REPLAY_DONE
				     : flag(in, "again") ? REPLAY_ALL
							 : REPLAY_OPEN };
	struct client client = { .settings = &in->settings };
	enum status status = STATUS_FAILED;
	struct source_spec s = { 0 };
	int sources = (in->count > 1) + !!flag(in, "source") +
		      !!flag(in, "revocation");
	bool ready;

	if (sources > 1 || (!sources && !in->count)) {
		error_invalid("usage: skilltrail replay SKILL[@N] [SOURCE], or "
			      "--source SOURCE, or --revocation ID");
		return STATUS_FAILED;
	}
	if (client_sync(&client) < 0 ||
	    !(in->store = store_open_reader(in->settings.state_dir)))
		return STATUS_FAILED;
	r.lineage.store = in->store;
	ready = prepare(in, &r, &s) == 0 && !store_failed(in->store);
	/* The runs take minutes, and a reader would hold up checkpoints. */
	store_close(in->store);
	if (ready && carry_out(in, &r) == 0)
		status = finish(in, &r, &s);
	replay_release(&r);
	source_spec_release(&s);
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
