#include "agent/revoke/revoke.h"
#include "agent/cli/cells.h"
#include "agent/cli/changes.h"
#include "agent/cli/grid.h"
#include "agent/cli/input.h"
#include "agent/cli/operands.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/text/url.h"

#define TEXT_MAX (64 * MIB)

static const struct state_look {
	const char *state, *word;
	enum colour colour;
	const char *moved,
		*to_move; /* the word, if this pass moves the skill */
} looks[] = {
	{ "quarantined", "in quarantine", GREEN, "quarantined", "quarantine" },
	{ "not_blocked", "NOT BLOCKED", RED, NULL, NULL },
	{ "unresolved", "unresolved", YELLOW, NULL, NULL },
	{ "unchecked", "NOT CHECKED", YELLOW, NULL, NULL },
	{ "waived", "waived", YELLOW, NULL, NULL },
	{ "released", "in service", GREEN, "released", "release" },
	{ "listed", "holds it", RED, NULL, NULL },
	{ "past", "held it once", DIM, NULL, NULL },
};

static const char *word_for(const struct state_look *look, json_object *o,
			    json_object *skill)
{
	JSON_EACH (change, json_get(o, "changes"))
		if (look->moved && !json_str(change.v, "error") &&
		    json_is(change.v, "path", json_text(skill, "path").p))
			return json_true(o, "preview") ? look->to_move
						       : look->moved;
	return look->word;
}

static void row_skill(struct grid *g, const struct state_look *look,
		      json_object *o, json_object *skill)
{
	int64_t hops = json_int(skill, "descent.hops");
	const char *ground = json_str(skill, "ground");
	struct buf text = { 0 };

	grid_cell(g, look->colour, "%s", word_for(look, o, skill));
	grid_cell(g, YELLOW, "%s", json_text(skill, "skill").p);
	buf_adds(&text,
		 ground ? ground : json_text(skill, "descent.evidence").p);
	if (hops > 1)
		buf_addf(&text, ", %lld hops", (long long)hops);
	grid_text(g, PLAIN, buf_span(&text));
	buf_resize(&text, 0);
	if (json_str(skill, "error"))
		buf_add(&text, json_text(skill, "error"));
	else
		path_abbreviate(&text, json_text(skill, "path").p);
	grid_text(g, json_str(skill, "error") ? PLAIN : DIM, buf_span(&text));
	grid_end_row(g);
	buf_release(&text);
}

static bool falls_short(json_object *o)
{
	JSON_EACH (change, json_get(o, "changes"))
		if (json_str(change.v, "error"))
			return true;
	return json_count(json_get(o, "not_blocked"));
}

static void print_advice(struct output *out, json_object *o)
{
	long long id = json_int(o, "id");

	if (!json_true(o, "fingerprinted") && !json_true(o, "undone"))
		output_line(out, YELLOW,
			    "Its own text is not on record, so not every copy "
			    "can be found; --text FILE gives it.");
	if (json_count(json_get(o, "unresolved")))
		output_line(out, PLAIN,
			    "Unresolved skills only seem to descend, and stay "
			    "in service; --mode strict takes them out.");
	if (json_count(json_get(o, "unresolved")) && !json_true(o, "preview"))
		output_line(out, PLAIN,
			    "To test them: skilltrail replay --revocation %lld",
			    id);
	if (json_true(o, "preview"))
		print_preview_end(out);
	else if (json_true(o, "undone") && falls_short(o))
		output_line(out, RED,
			    "Revocation %lld is undone, but not every skill is "
			    "back. Clear the way, and undo it again.",
			    id);
	else if (json_true(o, "undone"))
		output_line(out, GREEN, "Revocation %lld is undone.", id);
	else if (json_is(o, "mode", "forensic"))
		output_line(out, PLAIN,
			    "Recorded as revocation %lld. Nothing is blocked.",
			    id);
	else
		output_line(out, GREEN,
			    "Revocation %lld is in force. To take it back: "
			    "skilltrail revoke --undo %lld",
			    id, id);
}

/* A preview has shown the notes with its changes. */
static void print_left_over(struct output *out, json_object *o)
{
	JSON_EACH (change, json_get(o, "changes")) {
		const char *skill = json_text(change.v, "skill").p;

		if (json_true(o, "preview"))
			break;
		JSON_EACH (note, json_get(change.v, "notes"))
			output_line(out, YELLOW, "%s: %s", skill,
				    json_text(note.v, "").p);
		if (json_true(o, "undone") && json_str(change.v, "error"))
			output_line(out, RED, "%s: %s", skill,
				    json_str(change.v, "error"));
	}
	JSON_EACH (copy, json_get(o, "held"))
		output_line(out, YELLOW, "%s: a copy stays at '%s': %s",
			    json_text(copy.v, "skill").p,
			    json_text(copy.v, "at").p,
			    json_text(copy.v, "reason").p);
}

static void fingerprint(struct output *out, json_object *o)
{
	bool preview = json_true(o, "preview");
	struct grid g = { .indent = 2 };

	output_line(out, BOLD, "%s %s (%s)", json_text(o, "source.kind").p,
		    json_text(o, "source.label").p, json_text(o, "mode").p);
	for (size_t i = 0; i < LEN(looks); i++)
		JSON_EACH (skill, json_get(o, "skills"))
			if (json_is(skill.v, "state", looks[i].state))
				row_skill(&g, &looks[i], o, skill.v);
	if (!g.cells.n)
		output_line(out, PLAIN, "  no skill is known to hold it");
	grid_print(&g, out);
	if (preview && json_count(json_get(o, "changes"))) {
		buf_addc(&out->text, '\n');
		print_changes(out, o);
	}
	print_left_over(out, o);
	print_advice(out, o);
}

/* What the operands and options come to. */
struct revoke_request {
	struct revocation revocation;
	struct buf text;   /* of the source */
	const char *blind; /* why a part of the record cannot be searched */
};

static int read_text(const char *path, struct buf *out)
{
	if (input_bytes(path, out, TEXT_MAX) < 0)
		return -1;
	return out->n ? 0 : error_invalid("'%s' is empty", path);
}

/* No session need have read a file for a skill to have been copied from it. */
static void read_revoked_file(const char *operand, struct buf *out)
{
	char *named = url_file_path(operand);
	char *path = path_from_cwd(named ? named : operand);

	if (!path || file_read(path, out, TEXT_MAX) < 0)
		buf_resize(out, 0);
	free(named);
	free(path);
}

static int prepare_source(struct invocation *in, struct store *s,
			  struct revoke_request *q, enum mode mode)
{
	struct source_spec source_spec = { 0 };
	int rc = operand_source_spec(s, &in->settings, in->operands[0],
				     &source_spec);

	if (rc == 0) {
		revoke_prepare(&q->revocation, s, &source_spec, mode,
			       flag(in, "reason"));
		if ((q->blind = source_spec_blind_spot(&source_spec, s)))
			log_note("%s", q->blind);
		/* By a later pass, the file may have been mended. */
		if (source_spec.kind == SOURCE_SPEC_FILE && !q->revocation.id &&
		    !q->text.n && !in->confined)
			read_revoked_file(in->operands[0], &q->text);
	}
	source_spec_release(&source_spec);
	return rc;
}

static int prepare(struct invocation *in, struct store *s,
		   struct revoke_request *q)
{
	const char *undo = flag(in, "undo"), *name = flag(in, "mode");
	const char *why = flag(in, "reason");
	struct revocation *r = &q->revocation;
	enum mode mode = mode_named(name);
	int64_t id;
	int rc;

	if (name && mode == MODES)
		return error_invalid(
			"--mode takes forensic, balanced or strict, "
			"not '%s'",
			name);
	if (in->count)
		rc = prepare_source(in, s, q, mode);
	else if (parse_id(undo ? undo : flag(in, "again"), &id) < 0)
		rc = -1;
	else if (undo)
		rc = revoke_prepare_undo(r, s, id, why);
	else
		rc = revoke_prepare_again(r, s, id, mode, why);
	if (rc == 0 && name && r->mode != mode)
		log_note("revocation %lld stays %s until it is undone",
			 (long long)r->id, mode_name(r->mode));
	return rc;
}

static enum status take_pass(struct invocation *in, struct change_run *rw,
			     struct revoke_request *q, json_object *o)
{
	struct span text = buf_span(&q->text);
	struct limits_met limits = { 0 };

	if ((flag(in, "yes") ? revoke_run(rw, &q->revocation, text, o)
			     : revoke_preview(rw, &q->revocation, text, o)) < 0)
		return STATUS_FAILED;
	if (json_true(o, "damaged")) {
		q->blind = "a part of the record is damaged, and could not be "
			   "searched";
		log_note("%s", q->blind);
	} else if (json_count(json_get(o, "unchecked"))) {
		q->blind = "files that have been forgotten could not be "
			   "searched";
		log_note("%s", q->blind);
	}
	if (!q->revocation.undone)
		limits_of_revocation(&limits, rw->store, q->revocation.source,
				     json_true(o, "fingerprinted"));
	if (limits.n && !q->blind)
		q->blind = LIMITS_CAUSE;
	answer_limits_met(o, &limits);
	json_set_bool(o, "blind", q->blind);
	json_set_str(o, "cause", q->blind);
	if (!in->json) {
		fingerprint(&in->out, o);
		print_limits(&in->out, &limits);
	}
	limits_met_release(&limits);
	if (falls_short(o))
		return STATUS_FINDINGS;
	return q->blind ? STATUS_BLIND : STATUS_FINE;
}

static enum status run(struct invocation *in)
{
	const char *undo = flag(in, "undo"), *text = flag(in, "text");
	enum status status = STATUS_FAILED;
	struct revoke_request q = { 0 };
	struct change_run rw;
	json_object *o;

	if (in->count + !!undo + !!flag(in, "again") != 1 ||
	    (undo && (text || flag(in, "mode")))) {
		error_invalid("usage: skilltrail revoke [OPTION...] SOURCE, or "
			      "--again ID, or --undo ID");
		return STATUS_FAILED;
	}
	if (text && read_text(text, &q.text) < 0) {
		buf_release(&q.text);
		return STATUS_FAILED;
	}
	o = in->json ? json_object_get(in->json) : json_object_new_object();
	if (change_open(&rw, &in->settings) == 0 &&
	    prepare(in, rw.store, &q) == 0)
		status = take_pass(in, &rw, &q, o);
	json_object_put(o);
	revocation_release(&q.revocation);
	buf_release(&q.text);
	return change_close(&rw) < 0 ? STATUS_FAILED : status;
}

const struct command revoke_command = {
	.name = "revoke",
	.operands = "SOURCE",
	.summary = "take a source, and the skills made from it, out of service",
	.max = 1,
	.run = run,
	.flags = { FLAG_YES,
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
