#include "agent/revoke/revoke.h"
#include "agent/cli/account.h"
#include "agent/cli/cells.h"
#include "agent/cli/changes.h"
#include "agent/cli/containing.h"
#include "agent/cli/grid.h"
#include "agent/cli/matches.h"
#include "agent/cli/operands.h"
#include "agent/cli/remaining.h"
#include "agent/lineage/patch.h"
#include "agent/restore/recover.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/text/mask.h"

struct revoke_result {
	struct source_spec source; /* all zeros unless one was named */
	struct revocation revocation;
	struct buf text; /* of the source */
	struct revoke_pass pass;
	struct account account;
	struct buf patch; /* of the files that lose or regain lines; masked */
	struct limits_met limits;
	struct containing_survey survey;
	/* What names a host or URL. `staying` borrows those left in service. */
	struct item_search mentions, staying;
	const char *blind; /* why a part of the record could not be searched */
};

static const struct outcome_style {
	const char *word;
	enum colour colour;
	const char *moved, *to_move; /* instead, if this pass moves the skill */
} styles[SKILL_OUTCOMES] = {
	[SKILL_QUARANTINED] = { "in quarantine", GREEN, "quarantined",
				"quarantine" },
	[SKILL_CLEANED] = { "lines taken out", GREEN, "lines taken out",
			    "take lines out" },
	[SKILL_NOT_BLOCKED] = { "NOT BLOCKED", RED, NULL, NULL },
	[SKILL_UNRESOLVED] = { "unresolved", YELLOW, NULL, NULL },
	[SKILL_UNCHECKED] = { "NOT CHECKED", YELLOW, NULL, NULL },
	[SKILL_WAIVED] = { "waived", YELLOW, NULL, NULL },
	[SKILL_RELEASED] = { "in service", GREEN, "released", "release" },
	[SKILL_LISTED] = { "holds it", RED, NULL, NULL },
	[SKILL_SPARED] = { "left as it is", YELLOW, NULL, NULL },
	[SKILL_PAST] = { "held it once", DIM, NULL, NULL },
};

static const char *outcome_word(const struct revoke_pass *pass,
				const struct affected_skill *skill)
{
	const struct outcome_style *style = &styles[skill->outcome];

	for (enum revoke_stage i = 0; style->moved && i < STAGES; i++)
		EACH (part, pass->plans[i].op.parts)
			if (!part_failure(part) &&
			    str_eq(part->path, skill->latest.path))
				return pass->preview ? style->to_move
						     : style->moved;
	return style->word;
}

static void add_row(struct grid *g, const struct revoke_pass *pass,
		    const struct affected_skill *skill)
{
	enum ground ground = taint_best_match(&skill->taint).ground;
	struct buf text = { 0 };

	grid_cell(g, styles[skill->outcome].colour, "%s",
		  outcome_word(pass, skill));
	buf_adds(&text, skill->latest.name);
	/* An error takes the path's column. */
	if (skill->error)
		label_path(&text, pass->run->store, skill->latest.name,
			   skill->latest.path);
	grid_buf(g, YELLOW, &text);
	if (ground != GROUND_NONE)
		buf_adds(&text, ground_name(ground));
	else if (skill->outcome == SKILL_SPARED)
		buf_adds(&text, "the source");
	else if (skill->path)
		buf_adds(&text, evidence_name(skill->evidence));
	if (skill->hops > 1)
		buf_addf(&text, ", %zu hops", skill->hops);
	grid_text(g, PLAIN, buf_span(&text));
	buf_resize(&text, 0);
	if (skill->error)
		buf_adds(&text, skill->error);
	else
		path_abbreviate(&text, skill->latest.path);
	grid_text(g, skill->error ? PLAIN : DIM, buf_span(&text));
	grid_end_row(g);
	buf_release(&text);
}

static void print_unresolved_advice(struct output *out,
				    const struct revoke_pass *pass)
{
	struct item_count count = { 0 };

	EACH (skill, pass->affected)
		if (skill->outcome == SKILL_UNRESOLVED)
			item_count_add(&count, skill->latest.kind);
	if (!count.skills && !count.others)
		return;
	output_line(out, PLAIN,
		    "Unresolved %s only seem to descend, and stay in service; "
		    "--mode strict takes them out.",
		    count.others ? "items" : "skills");
	if (pass->preview)
		return;
	output_line(out, PLAIN,
		    "To test them: skilltrail replay --revocation %lld",
		    (long long)pass->r->id);
	if (revocation_in_force(pass->r))
		output_line(out, PLAIN,
			    "If one is fine: skilltrail waive NAME --yes");
}

/* What is no holder in service may still be a reason to read on. */
static void print_clean(struct output *out, const struct revoke_result *r)
{
	const struct elsewhere *elsewhere = &r->account.elsewhere;
	struct buf but = { 0 };

	if (affected_count(&r->pass.affected, SKILL_SPARED))
		buf_adds(&but, ", except the source itself");
	if (r->staying.items.n)
		buf_adds(&but, ", but what names it still can");
	if (elsewhere->n)
		buf_adds(&but,
			 "; it could come back from what is listed above");
	else if (elsewhere->unsearched.n)
		buf_adds(&but, "; not every repository could be searched");
	output_line(out, but.n ? YELLOW : GREEN,
		    "Nothing that is known to hold it can be loaded now%s.",
		    buf_str(&but));
	buf_release(&but);
}

/* The one line that says whether the incident is over. */
static void print_verdict(struct output *out, const struct revoke_result *r)
{
	const struct remaining *left = &r->account.remaining;
	const struct revoke_pass *pass = &r->pass;
	bool failed = left->holders.n || revoke_falls_short(pass);
	struct buf text = { 0 };

	format_remaining(&text, left, pass->preview);
	if (failed && !left->holders.n)
		buf_addf(&text, "%snot everything %s", text.n ? "; " : "",
			 pass->preview ? "can be moved" : "could be moved");
	if (r->blind && !left->unseen.n)
		buf_addf(&text, "%s%s", text.n ? "; " : "", r->blind);
	if (text.n)
		output_line(out, failed ? RED : YELLOW, "%s: %s.",
			    pass->preview ? "Would not be clear" : "Not clear",
			    buf_str(&text));
	else if (!pass->preview)
		print_clean(out, r);
	buf_release(&text);
}

static void print_ending(struct output *out, const struct revoke_result *r)
{
	const struct revoke_pass *pass = &r->pass;
	long long id = pass->r->id;

	if (!pass->knows_source && !pass->r->undone)
		output_line(out, YELLOW,
			    "Its own text is not on record, so not every copy "
			    "can be found; --text FILE gives it.");
	print_unresolved_advice(out, pass);
	if (pass->preview) {
		if (!pass->r->undone)
			print_verdict(out, r);
		print_preview_end(out);
	} else if (pass->r->undone && revoke_falls_short(pass)) {
		output_line(out, RED,
			    "Revocation %lld is undone, but not everything is "
			    "back. Clear the way, and undo it again.",
			    id);
	} else if (pass->r->undone) {
		output_line(out, GREEN, "Revocation %lld is undone.", id);
	} else if (pass->r->mode == MODE_FORENSIC) {
		output_line(out, PLAIN,
			    "Recorded as revocation %lld. Nothing is blocked.",
			    id);
		print_verdict(out, r);
	} else {
		output_line(out, PLAIN,
			    "Revocation %lld is in force. To take it back: "
			    "skilltrail revoke --undo %lld",
			    id, id);
		if (r->account.remaining.holders.n)
			output_line(out, PLAIN,
				    "To try again: skilltrail revoke "
				    "--again %lld --yes",
				    id);
		print_verdict(out, r);
	}
}

static void print_notes(struct output *out, const struct revoke_pass *pass,
			const struct operation *op)
{
	EACH (part, op->parts) {
		struct buf label = { 0 };

		print_part_notes(out, pass->run->store, part);
		if (!pass->r->undone || !part_failure(part))
			continue;
		label_name(&label, pass->run->store, part->name, part->path);
		output_line(out, RED, "%s: %s", buf_str(&label),
			    part_failure(part));
		buf_release(&label);
	}
}

static void print_kept(struct output *out, const struct revoke_pass *pass)
{
	EACH (copy, pass->kept) {
		struct buf label = { 0 };

		label_name(&label, pass->run->store, copy->skill, copy->path);
		if (copy->at)
			output_line(out, YELLOW, "%s: a copy stays at '%s': %s",
				    buf_str(&label), copy->at, copy->reason);
		else
			output_line(out, YELLOW, "%s: some lines stay out: %s",
				    buf_str(&label), copy->reason);
		buf_release(&label);
	}
}

/* The skill that was revoked, or 0 if the source is of another kind. */
static int64_t revoked_skill(const struct revocation *r)
{
	struct source_spec source;
	int64_t skill =
		source_spec_decode(&source, r->source) ? source.skill : 0;

	source_spec_release(&source);
	return skill;
}

static void print(struct output *out, const struct revoke_result *r)
{
	const struct revoke_pass *pass = &r->pass;
	struct grid g = { .indent = 2 };
	struct buf label = { 0 };
	size_t parts = 0;

	label_revocation(&label, pass->run->store, pass->r);
	label_path_of(&label, pass->run->store, revoked_skill(pass->r));
	output_line(out, BOLD, "%s %s (%s)",
		    span_of(revocation_kind(pass->r)).p, buf_str(&label),
		    revoke_mode_name(pass->r->mode));
	buf_release(&label);
	for (enum skill_outcome i = 0; i < SKILL_OUTCOMES; i++)
		EACH (skill, pass->affected)
			if (skill->outcome == i)
				add_row(&g, pass, skill);
	if (!g.cells.n)
		output_line(out, PLAIN, "  no skill is known to hold it");
	grid_print(&g, out);
	for (enum revoke_stage i = 0; i < STAGES; i++) {
		const struct operation *op = &pass->plans[i].op;

		if (pass->preview && op->parts.n && !parts)
			buf_addc(&out->text, '\n');
		parts += op->parts.n;
		if (pass->preview)
			print_changes_briefly(out, op);
		else
			print_notes(out, pass, op);
	}
	output_patch(out, buf_span(&r->patch));
	print_kept(out, pass);
	print_limits(out, pass->run->store, &r->limits);
	print_account(out, &r->account);
	print_matches(out, &r->staying, true);
	print_mentions_advice(out, &r->staying);
	print_remaining(out, &r->account.remaining, pass->preview);
	containing_survey_print(out, &r->survey);
	print_ending(out, r);
}

static void encode(json_object *o, const struct revoke_result *r)
{
	const struct revoke_pass *pass = &r->pass;
	json_object *list, *item;

	json_set(o, "id",
		 pass->r->id ? json_object_new_int64(pass->r->id) : NULL);
	json_set_bool(o, "preview", pass->preview);
	item = json_set_object(o, "source");
	revocation_describe(item, "label", pass->run->store, pass->r);
	describe_source_path(item, pass->run->store, revoked_skill(pass->r));
	revoke_pass_encode(o, pass, SIZE_MAX);
	list = json_set_array(o, "held");
	EACH (copy, pass->kept) {
		item = json_add_object(list);
		json_set_str(item, "skill", copy->skill);
		json_set_str(item, "path", copy->path);
		json_set_str(item, "at", copy->at);
		json_set_str(item, "reason", copy->reason);
	}
	list = json_set_array(o, "changes");
	for (enum revoke_stage i = 0; i < STAGES; i++)
		encode_changes(list, &pass->plans[i].op, pass->preview);
	json_set(o, "diff", json_string(buf_span(&r->patch)));
	account_encode(o, &r->account);
	mentions_describe(o, &r->staying);
	limits_met_describe(o, &r->limits);
	containing_survey_encode(o, &r->survey);
	json_set_bool(o, "blind", r->blind);
	json_set_str(o, "cause", r->blind);
}

static int prepare_source(struct invocation *in, struct store *s,
			  struct revoke_result *r, enum revoke_mode mode)
{
	struct source_spec *source = &r->source;

	if ((containing_is_given(in)
		     ? operand_containing(in, source)
		     : operand_source_spec(s, &in->settings, in->operands[0],
					   source)) < 0)
		return -1;
	revoke_prepare(&r->revocation, s, source, mode, flag(in, "reason"));
	if ((r->blind = source_spec_blind_cause(source, s)))
		log_note("%s", r->blind);
	/* Only the first pass reads the file, which may later be mended. */
	if (!r->revocation.id && !r->text.n)
		operand_source_text(in, source, &r->text);
	return 0;
}

static int read_text(const char *path, struct buf *out)
{
	if (input_bytes(path, out, SOURCE_FILE_MAX) < 0)
		return -1;
	return out->n ? 0 : error_invalid("'%s' is empty", path);
}

static int prepare(struct invocation *in, struct store *s,
		   struct revoke_result *result)
{
	const char *undo = flag(in, "undo"), *name = flag(in, "mode");
	const char *reason = flag(in, "reason");
	struct revocation *r = &result->revocation;
	enum revoke_mode mode = revoke_mode_named(name);
	int64_t id;
	int rc;

	if (name && mode == REVOKE_MODES)
		return error_invalid(
			"--mode takes forensic, balanced or strict, "
			"not '%s'",
			name);
	if (in->count || containing_is_given(in))
		rc = prepare_source(in, s, result, mode);
	else if (parse_id(undo ? undo : flag(in, "again"), &id) < 0)
		rc = -1;
	else if (undo)
		rc = revoke_prepare_undo(r, s, id, reason);
	else
		rc = revoke_prepare_again(r, s, id, mode, reason);
	if (rc == 0 && result->text.n && json_get(r->source, SOURCE_BLOB))
		rc = error_invalid("revocation %lld is by --containing, and "
				   "takes no --text",
				   (long long)r->id);
	if (rc == 0 && name && r->mode != mode)
		log_note("revocation %lld stays %s until it is undone",
			 (long long)r->id, revoke_mode_name(r->mode));
	return rc;
}

/* Shows each edit of a file under the file's whole path. */
static void add_patch(struct buf *out, struct plan *p)
{
	struct buf patch = { 0 };

	EACH (part, p->op.parts) {
		struct tree_file a, b;

		if (!part_edits_file(part) || part->error)
			continue;
		a = *part->steps.v->before.v;
		b = *part->steps.v->after.v;
		a.path = b.path = part->path + 1;
		patch_trees(&patch, plan_load, p,
			    &(struct tree){ .v = &a, .n = 1 },
			    &(struct tree){ .v = &b, .n = 1 });
	}
	mask_secrets(out, buf_span(&patch));
	buf_release(&patch);
}

/* An item can send an agent to a host without holding any text from there. */
static void find_mentions(struct revoke_result *r, const char *given)
{
	const struct revoke_pass *pass = &r->pass;
	struct table counted = { 0 };

	item_search_mentions(&r->mentions, pass->run->store, &r->source, given);
	r->staying.indicator = r->mentions.indicator;
	EACH (item, r->mentions.items) {
		bool leaves = false;

		for (enum revoke_stage i = 0; pass->preview && i < STAGES; i++)
			EACH (part, pass->plans[i].op.parts)
				leaves |= part->skill == item->latest.skill &&
					  !part_failure(part);
		if (leaves)
			continue;
		PUSH(r->staying.items, *item);
		if (table_add(&counted, KEY(item->item)))
			item_count_add(&r->staying.matched, item->latest.kind);
	}
	table_release(&counted, NULL);
}

static enum status run_pass(struct invocation *in, struct change_run *change,
			    struct revoke_result *r)
{
	const char *unsearched;

	if (revoke_run(&r->pass, change, &r->revocation, buf_span(&r->text),
		       !flag(in, "yes")) < 0)
		return STATUS_FAILED;
	for (enum revoke_stage i = 0; r->pass.preview && i < STAGES; i++)
		add_patch(&r->patch, &r->pass.plans[i]);
	account_of_pass(&r->account, &r->pass, buf_span(&r->text),
			in->confined);
	if (in->count)
		find_mentions(r, in->operands[0]);
	unsearched = affected_blind_cause(&r->pass.affected, r->pass.damaged);
	if (unsearched)
		log_note("%s", r->blind = unsearched);
	if (!r->revocation.undone)
		limits_of_revocation(&r->limits, change->store,
				     r->revocation.source,
				     r->pass.knows_source);
	if (r->limits.n && !r->blind)
		r->blind = LIMITS_CAUSE;
	containing_survey_make(&r->survey, change->store, &r->revocation,
			       r->pass.preview);
	if (r->survey.search.blind && !r->blind)
		r->blind = "some files could not be searched";
	if (r->account.remaining.unseen.n && !r->blind)
		r->blind = "some places could not be looked at";
	OUTPUT_RESULT(in, r, print, encode);
	/* A preview and the forensic mode are asked to take nothing out. */
	if (revoke_falls_short(&r->pass) ||
	    (r->account.remaining.holders.n && !r->pass.preview &&
	     revocation_in_force(&r->revocation)))
		return STATUS_FINDINGS;
	return r->blind ? STATUS_BLIND : STATUS_FINE;
}

static enum status run(struct invocation *in)
{
	const char *undo = flag(in, "undo"), *text = flag(in, "text");
	enum status status = STATUS_FAILED;
	struct revoke_result result = { 0 };
	struct change_run change;

	if ((in->count || containing_is_given(in)) + !!undo +
			    !!flag(in, "again") !=
		    1 ||
	    (undo && (text || flag(in, "mode")))) {
		error_invalid("usage: skilltrail revoke [OPTION...] SOURCE, or "
			      "--containing TEXT, or --again ID, or --undo ID");
		return STATUS_FAILED;
	}
	if (text && read_text(text, &result.text) < 0) {
		buf_release(&result.text);
		return STATUS_FAILED;
	}
	if (change_open(&change, &in->settings) == 0 &&
	    prepare(in, change.store, &result) == 0)
		status = run_pass(in, &change, &result);
	free(result.staying.items.v);
	item_search_release(&result.mentions);
	source_spec_release(&result.source);
	account_release(&result.account);
	revoke_pass_release(&result.pass);
	limits_met_release(&result.limits);
	containing_survey_release(&result.survey);
	revocation_release(&result.revocation);
	buf_release(&result.text);
	buf_release(&result.patch);
	return change_close(&change) < 0 ? STATUS_FAILED : status;
}

const struct command revoke_command = {
	.name = "revoke",
	.operands = "SOURCE",
	.summary = "take a source, and the skills made from it, out of service",
	.max = 1,
	.run = run,
	.flags = { FLAG_YES,
		   FLAGS_CONTAINING,
		   { "mode", "forensic|balanced|strict",
		     "the default is balanced", 0 },
		   { "text", "FILE",
		     "the source's text, to search for; - is stdin", 0 },
		   { "again", "ID",
		     "act on what has changed under that revocation", 0 },
		   { "undo", "ID", "take back that revocation", 0 },
		   FLAG_REASON },
	.reports = true,
};
