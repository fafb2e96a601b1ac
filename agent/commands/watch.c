#include "agent/cli/cells.h"
#include "agent/cli/command.h"
#include "agent/cli/version_log.h"
#include "agent/daemon/loop.h"
#include "agent/store/taint.h"
#include "scanner/base/log.h"

struct watch_output {
	struct store *store;
	int64_t after; /* the entries up to this one were shown before */
	struct output *out;
	struct versions versions; /* waiting for their rows */
	/* The versions whose attribution has been seen. */
	struct map late_writers;
};

static void print_versions(struct watch_output *w)
{
	struct version_log l;

	version_log_init(&l, w->store, &w->versions, false);
	version_log_print(w->out, &l);
	version_log_release(&l);
	versions_release(&w->versions);
}

static void print_gap(struct watch_output *w, const struct entry *e)
{
	struct buf text = { 0 };
	struct gap gap;
	json_object *body = gap_from_entry(&gap, e);

	format_gap(&text, &gap);
	output_line(w->out, RED, "%s  %s %s", output_time(e->time).s,
		    gap_label(&gap), buf_str(&text));
	json_object_put(body);
	buf_release(&text);
}

/* Shows a new attribution of a version whose own line has gone out already. */
static void print_late_writer(struct watch_output *w, const struct entry *e)
{
	uint64_t *shown =
		map_at(&w->late_writers,
		       (uint64_t)e->skill << 32 | (uint64_t)e->version);
	struct buf text = { 0 };
	struct version v = { 0 };
	struct writer writer;

	attribution_writer(w->store, e->skill, e->version, &writer);
	if (!*shown && version_get(w->store, e->skill, e->version, &v) &&
	    v.seq <= w->after) {
		format_writer(&text, &writer);
		output_line(w->out, DIM, "%s  new evidence on %s@%lld: %s",
			    output_time(e->time).s, v.name, (long long)v.number,
			    buf_str(&text));
	}
	*shown = 1;
	version_release(&v);
	writer_release(&writer);
	buf_release(&text);
}

static void print_signer(struct watch_output *w, const struct entry *e)
{
	struct signer_change change;

	if (signer_from_entry(&change, e))
		output_line(w->out, change.endorsed ? PLAIN : RED,
			    "%s  KEY the signing key %s; the new one is %s",
			    output_time(e->time).s,
			    change.endorsed ? "was rotated" : "was lost",
			    public_key_text(&change.new).s);
}

static void print_taint(struct watch_output *w, const struct entry *e)
{
	json_object *body = json_parse(e->body, NULL);
	struct taint t = taint_decode(body, e->skill, e->version);
	enum ground ground = taint_best_match(&t).ground;
	struct version v;

	if (version_get(w->store, t.skill, t.version, &v) &&
	    ground != GROUND_NONE)
		output_line(
			w->out, RED,
			"%s  REVOKED content in %s@%lld: %s, revocation %lld",
			output_time(e->time).s, v.name, (long long)v.number,
			ground_name(ground), (long long)t.revocation);
	version_release(&v);
	json_object_put(body);
}

static bool add_entry(void *context, const struct entry *e)
{
	struct watch_output *w = context;
	struct version v;

	if (version_from_entry(&v, e)) {
		PUSH(w->versions, v);
		return true;
	}
	version_release(&v);
	if (span_is(e->type, ENTRY_ATTRIBUTION)) {
		print_late_writer(w, e);
		return true;
	}
	print_versions(w);
	if (span_is(e->type, ENTRY_GAP))
		print_gap(w, e);
	else if (span_is(e->type, ENTRY_SIGNER))
		print_signer(w, e);
	else if (span_is(e->type, ENTRY_FORGET))
		output_line(w->out, YELLOW,
			    "%s  FORGET stored content has been erased",
			    output_time(e->time).s);
	else if (span_is(e->type, ENTRY_TAINT))
		print_taint(w, e);
	else if (span_is(e->type, ENTRY_KEY))
		output_line(w->out, RED,
			    "%s  KEY the fingerprint key was lost, and has "
			    "been replaced",
			    output_time(e->time).s);
	return true;
}

static void print_entries(void *context, struct store *s, int64_t seq,
			  const struct checkpoint *checkpoint)
{
	struct output *out = context;
	struct watch_output w = { .store = s, .after = seq, .out = out };

	chain_each(s, seq, add_entry, &w);
	print_versions(&w);
	map_release(&w.late_writers);
	if (checkpoint)
		checkpoint_line(&out->text, checkpoint);
	output_offer(out);
}

static void print_ready(struct item_count items)
{
	struct buf text = { 0 };

	label_count(&text, items);
	log_note("watching %s; press Ctrl-C to stop", buf_str(&text));
	buf_release(&text);
}

static enum status run(struct invocation *in)
{
	/* A terminal keeps no checkpoint, so there one would only be noise. */
	struct loop_output output = { .entries = print_entries,
				      .ready = print_ready,
				      .context = &in->out,
				      .checkpoints = !in->out.terminal };
	int rc = loop_run(&in->settings, &output);

	output_offer(&in->out);
	buf_release(&in->out.text);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command watch_command = {
	.name = "watch",
	.operands = "",
	.summary = "record changes as they happen, until stopped",
	.run = run,
};
