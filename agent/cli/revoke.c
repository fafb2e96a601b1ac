#include "agent/rewind/revoke.h"
#include "agent/cli/changes.h"
#include "agent/cli/grid.h"
#include "agent/cli/subject.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

static const struct state_look {
	const char *state, *done, *planned;
	enum colour colour;
} looks[] = {
	{ "quarantined", "quarantined", "quarantine", GREEN },
	{ "not_blocked", "NOT BLOCKED", "NOT BLOCKED", RED },
	{ "unresolved", "unresolved", "unresolved", YELLOW },
	{ "waived", "waived", "waived", YELLOW },
	{ "released", "released", "release", GREEN },
	{ "listed", "holds it", "holds it", RED },
	{ "past", "held it once", "held it once", DIM },
};

static void row_skill(struct grid *g, const struct state_look *look,
		      json_object *skill, bool preview)
{
	int64_t hops = json_int(skill, "descent.hops");
	const char *ground = json_str(skill, "ground");
	struct buf text = { 0 };

	grid_cell(g, look->colour, "%s", preview ? look->planned : look->done);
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

static void print_advice(struct output *out, json_object *o)
{
	long long id = json_int(o, "id");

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

static void print(struct output *out, json_object *o)
{
	bool preview = json_true(o, "preview");
	struct grid g = { .indent = 2 };

	output_line(out, BOLD, "%s %s (%s)", json_text(o, "source.kind").p,
		    json_text(o, "source.label").p, json_text(o, "mode").p);
	for (size_t i = 0; i < LEN(looks); i++)
		JSON_EACH (skill, json_get(o, "skills"))
			if (json_is(skill.v, "state", looks[i].state))
				row_skill(&g, &looks[i], skill.v, preview);
	if (!g.cells.n)
		output_line(out, PLAIN, "  no skill is known to hold it");
	grid_print(&g, out);
	if (preview && json_count(json_get(o, "changes"))) {
		buf_addc(&out->text, '\n');
		print_changes(out, o);
	}
	print_advice(out, o);
}

/* Sets `blind` if a part of the record could not be searched. */
static int prepare(struct invocation *in, struct store *s, struct revocation *r,
		   const char **blind)
{
	const char *undo = flag(in, "undo"), *name = flag(in, "mode");
	enum mode mode = mode_named(name);
	struct suspect suspect = { 0 };
	int64_t id;
	int rc;

	if (undo)
		return parse_id(undo, &id) < 0
			       ? -1
			       : revoke_prepare_undo(r, s, id,
						     flag(in, "reason"));
	if (name && mode == MODES)
		return log_error("--mode takes forensic, balanced or strict, "
				 "not '%s'",
				 name);
	rc = subject_suspect(s, &in->settings, in->operands[0], &suspect);
	if (rc == 0) {
		revoke_prepare(r, s, &suspect, mode, flag(in, "reason"));
		if (name && r->mode != mode)
			log_note("revocation %lld stays %s until it is undone",
				 (long long)r->id, mode_name(r->mode));
		if ((*blind = suspect_blind_spot(&suspect, s)))
			log_note("%s", *blind);
	}
	suspect_release(&suspect);
	return rc;
}

static bool falls_short(json_object *o)
{
	JSON_EACH (change, json_get(o, "changes"))
		if (json_str(change.v, "error"))
			return true;
	return json_count(json_get(o, "not_blocked"));
}

static enum status run(struct invocation *in)
{
	enum status status = STATUS_FAILED;
	struct revocation r = { 0 };
	const char *blind = NULL;
	struct rewind rw;
	json_object *o;

	if (flag(in, "undo") ? in->count || flag(in, "mode") : !in->count) {
		log_error("usage: skilltrail revoke [--mode MODE] SOURCE, or "
			  "--undo ID");
		return STATUS_FAILED;
	}
	o = in->json ? json_object_get(in->json) : json_object_new_object();
	if (rewind_open(&rw, &in->settings) == 0 &&
	    prepare(in, rw.store, &r, &blind) == 0 &&
	    (flag(in, "yes") ? revoke_run(&rw, &r, o)
			     : revoke_preview(&rw, &r, o)) == 0) {
		if (json_true(o, "damaged"))
			log_note("%s",
				 blind = "a part of the record is damaged, "
					 "and could not be searched");
		json_set_str(o, "blind", blind);
		status = falls_short(o) ? STATUS_FINDINGS
			 : blind	? STATUS_BLIND
					: STATUS_FINE;
		if (!in->json)
			print(&in->out, o);
	}
	json_object_put(o);
	revocation_release(&r);
	return rewind_close(&rw) < 0 ? STATUS_FAILED : status;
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
		   { "undo", "ID", "take back that revocation", 0 },
		   FLAG_REASON },
	.reports = true,
};
