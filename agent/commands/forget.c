#include "agent/forget/forget.h"

#include <unistd.h>

#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "agent/forget/locator.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

#define HOLDERS_SHOWN 4
#define LOCATORS_SHOWN 20

struct forget_result {
	struct forget_plan plan;
	bool by_name; /* a skill was named, not a secret */
	bool by_locator;
	bool done;
};

/* In the order of enum remains_in. */
static const struct {
	const char *where, *label, *advice;
} places[] = {
	{ "live", "LIVE", "edit it, or its next version is stored with this" },
	{ "quarantine", "QUARANTINE", "edit or remove it yourself" },
	{ "backup", "BACKUP", "remove that copy, and make a new one" },
	{ "chain", "CHAIN",
	  "only a URL or a path can be erased from an entry, with --locator" },
	{ "file-list", "CHAIN", "a list of file names cannot be erased" },
	{ "table", "TABLE", "working state; what came from sessions expires" },
	{ "unread", "UNKNOWN", "it could not be read" },
	{ "format-1", "CHAIN",
	  "what was recorded in format 1 cannot be changed" },
	{ "revocation", "REVOKED", "it needs this while it is in force" },
	{ "in-use", "IN USE",
	  "the record needs this path while that is there" },
	{ "content", "CONTENT",
	  "the text names it; --secret erases such files" },
	{ "damaged", "CHAIN",
	  "it does not match its hash; run 'skilltrail verify'" },
	{ "again", "CHAIN", "it was recorded again from what is on the disk" },
};

static int read_secret(struct buf *secret)
{
	struct buf bytes = { 0 };
	int rc = 0;

	if (isatty(STDIN_FILENO))
		buf_add(&bytes, span_of(getpass("Secret: ")));
	else if (file_read_fd(STDIN_FILENO, &bytes, MIB) < 0)
		rc = error_errno("cannot read the secret, of at most 1 MiB");
	else if (utf16_bom_encoding(buf_span(&bytes)))
		rc = error_invalid("the secret is in UTF-16; give it in UTF-8");
	buf_add(secret, span_trim(utf8_skip_bom(buf_span(&bytes))));
	buf_release(&bytes);
	return rc;
}

static int make_plan(struct forget_plan *plan, const struct invocation *in,
		     struct span secret)
{
	struct store *s = store_open_reader(in->settings.state_dir);
	struct forget_target target = { .secret = secret };
	struct version v = { 0 };
	bool numbered = false;
	char *file = NULL;
	int rc = s ? 0 : -1;

	if (s && in->count)
		rc = operand_choose(s, in->operands[0], &v, &numbered);
	if (s && rc < 0 && strpbrk(in->operands[0], "/."))
		error_invalid("to erase a path or a host from the record, name "
			      "it with --locator");
	if (rc == 0 && in->count) {
		target.file = file =
			operand_named_file(&v, in->operands, in->count);
		target.skill = v.skill;
		target.version = numbered ? v.number : 0;
	}
	if (rc == 0)
		rc = forget_plan(plan, s, &target);
	free(file);
	version_release(&v);
	store_close(s);
	return rc;
}

static void add_holders(struct buf *out, const struct forget_blob *b)
{
	for (size_t i = 0; i < MIN(b->holders.n, HOLDERS_SHOWN); i++) {
		const struct blob_holder *h = &b->holders.v[i];

		buf_adds(out, i ? ", " : "");
		if (h->file && !(i && str_eq(h->file, h[-1].file)))
			buf_addf(out, "%s of ", h->file);
		if (h->file)
			buf_addf(out, "%s@%lld", h->skill,
				 (long long)h->version);
		else
			buf_addf(out, "content of entry %lld",
				 (long long)h->seq);
	}
	if (b->holders.n > HOLDERS_SHOWN)
		buf_addf(out, " and %zu more", b->holders.n - HOLDERS_SHOWN);
	if (!b->holders.n)
		buf_adds(out, "content that no entry holds");
}

/* Prints the blobs that have this action. False if there are none. */
static bool print_blobs(struct output *out, const struct forget_plan *plan,
			enum forget_action action, const char *verb)
{
	bool any = false;

	EACH (b, plan->blobs) {
		struct buf text = { 0 };

		if ((*b)->action != action)
			continue;
		add_holders(&text, *b);
		output_line(out, action == FORGET_KEEP ? YELLOW : PLAIN,
			    "%s %s", verb, buf_str(&text));
		buf_release(&text);
		any = true;
	}
	return any;
}

static bool has_locators(const struct forget_plan *plan)
{
	return plan->entries.n || plan->tables.n;
}

static void print_locators(struct output *out, const struct forget_plan *plan,
			   const char *verb)
{
	struct buf line = { 0 };

	for (size_t i = 0; i < MIN(plan->locators.n, LOCATORS_SHOWN); i++) {
		path_abbreviate(&line, plan->locators.v[i]);
		output_line(out, PLAIN, "%s %s", verb, buf_str(&line));
		buf_resize(&line, 0);
	}
	if (plan->locators.n > LOCATORS_SHOWN)
		output_line(out, PLAIN, "and %zu more",
			    plan->locators.n - LOCATORS_SHOWN);
	if (plan->entries.n)
		buf_addf(&line, "%zu entr%s", plan->entries.n,
			 plan->entries.n == 1 ? "y" : "ies");
	if (plan->tables.n)
		buf_addf(&line, "%s%zu table%s of working state",
			 line.n ? " and " : "", plan->tables.n,
			 plural((int64_t)plan->tables.n));
	if (line.n)
		output_line(out, PLAIN, "  from %s", buf_str(&line));
	if (plan->more_below)
		output_line(out, YELLOW,
			    "Pages below that URL stay on record. End it with "
			    "/* to erase them too.");
	buf_release(&line);
}

static void print(struct output *out, const struct forget_result *r)
{
	const struct forget_plan *plan = &r->plan;
	const char *verb = r->done ? "erased" : "would erase";
	long long fingerprints = (long long)plan->fingerprints.n;
	bool any = print_blobs(out, plan, FORGET_ERASE, verb) || fingerprints ||
		   plan->copies.n || has_locators(plan);
	struct grid g = { .indent = 2 };

	print_locators(out, plan, verb);
	EACH (copy, plan->copies)
		output_line(out, PLAIN, "%s the copy of %s of %s", verb,
			    copy->file, copy->name);
	if (fingerprints)
		output_line(out, PLAIN, "%s %lld fingerprint%s", verb,
			    fingerprints, plural(fingerprints));
	if (print_blobs(out, plan, FORGET_KEEP,
			r->done ? "kept" : "would keep"))
		output_line(out, YELLOW,
			    "Other versions have what is kept. Name the file "
			    "to erase it from all.");
	if (any && r->by_name)
		output_line(out, DIM,
			    "Other files may have the same lines; --secret "
			    "finds a text in all.");
	if (!any)
		output_line(out, PLAIN,
			    plan->remains.n && r->by_locator
				    ? "None of it can be erased."
				    : "There is nothing to erase.");
	if (plan->remains.n)
		output_line(out, BOLD, "It is still in:");
	EACH (it, plan->remains) {
		struct buf place = { 0 };

		path_abbreviate(&place, it->place);
		grid_cell(&g, RED, "%s", places[it->where].label);
		grid_cell(&g, PLAIN, "%s: %s", buf_str(&place),
			  places[it->where].advice);
		grid_end_row(&g);
		buf_release(&place);
	}
	grid_print(&g, out);
	if (any && !r->done)
		output_line(out, BOLD,
			    "Run again with --yes to erase it. That cannot be "
			    "undone.");
}

static void encode_blob(json_object *o, const struct forget_blob *b)
{
	json_object *holders;

	json_set_digest(o, "sha256", &b->hash);
	holders = json_set_array(o, "holders");
	EACH (h, b->holders) {
		json_object *item = json_add_object(holders);

		json_set_int(item, "seq", h->seq);
		json_set_str(item, "skill", h->skill);
		json_set(item, "version",
			 h->skill ? json_object_new_int64(h->version) : NULL);
		json_set_str(item, "file", h->file);
	}
}

static void encode_copies(json_object *list, const struct forget_plan *plan)
{
	EACH (copy, plan->copies) {
		json_object *item = json_add_object(list);

		json_set_int(item, "id", copy->skill);
		json_set_str(item, "skill", copy->name);
		json_set_bytes(item, "file", copy->file);
	}
}

static void encode(json_object *o, const struct forget_result *r)
{
	json_object *files = json_set_array(o, "files");
	json_object *kept = json_set_array(o, "kept"), *entries, *remains;

	EACH (b, r->plan.blobs)
		if ((*b)->action == FORGET_ERASE)
			encode_blob(json_add_object(files), *b);
		else if ((*b)->action == FORGET_KEEP)
			encode_blob(json_add_object(kept), *b);
	encode_copies(json_set_array(o, "runtime"), &r->plan);
	json_set_int(o, "fingerprints", (int64_t)r->plan.fingerprints.n);
	json_set_strings(o, "locators", &r->plan.locators);
	entries = json_set_array(o, "entries");
	EACH (seq, r->plan.entries)
		json_add(entries, json_object_new_int64(*seq));
	json_set_strings(o, "tables", &r->plan.tables);
	remains = json_set_array(o, "remains");
	EACH (it, r->plan.remains) {
		json_object *item = json_add_object(remains);

		json_set_str(item, "where", places[it->where].where);
		json_set_str(item, "place", it->place);
	}
	json_set_bool(o, "preview", !r->done);
}

static int erase(const struct settings *settings,
		 const struct forget_plan *plan)
{
	json_object *request = json_object_new_object();
	json_object *fingerprints = json_set_array(request, "prints");
	json_object *blobs = json_set_array(request, "blobs");

	EACH (id, plan->fingerprints)
		json_add(fingerprints, json_object_new_int64(*id));
	EACH (b, plan->blobs)
		if ((*b)->action == FORGET_ERASE)
			json_add(blobs, json_object_new_string(
						digest_hex(&(*b)->hash).s));
	encode_copies(json_set_array(request, "runtime"), plan);
	return client_run(settings, REQUEST_FORGET, request, NULL);
}

static int forget_content(struct forget_result *r, struct invocation *in)
{
	struct client client = { .settings = &in->settings };
	struct buf secret = { 0 };
	int rc = -1;

	if ((in->count || read_secret(&secret) == 0) &&
	    client_sync(&client) >= 0)
		rc = make_plan(&r->plan, in, buf_span(&secret));
	buf_release(&secret);
	/* Even with nothing to erase, this finishes what was interrupted. */
	return rc == 0 && r->done ? erase(&in->settings, &r->plan) : rc;
}

typedef int survey_fn(struct forget_plan *plan, struct store *s,
		      const struct locator_spec *spec);

static int survey(struct forget_plan *plan, const struct settings *settings,
		  const struct locator_spec *spec, survey_fn *fn)
{
	struct client client = { .settings = settings };
	struct store *s = client_sync(&client) < 0
				  ? NULL
				  : store_open_reader(settings->state_dir);
	int rc = -1;

	if (s && store_outdated(s))
		error_invalid("an older watcher is running; restart it first");
	else if (s)
		rc = fn(plan, s, spec);
	store_close(s);
	return rc;
}

/* What remains is looked up afresh, after a sync that could bring it back. */
static int forget_named(struct forget_result *r,
			const struct settings *settings, const char *text)
{
	struct locator_spec spec;
	int rc = locator_spec_parse(&spec, text);

	if (rc == 0)
		rc = survey(&r->plan, settings, &spec, forget_plan_locator);
	if (rc == 0 && r->done) {
		json_object *request = json_object_new_object();

		locator_spec_encode(json_set_object(request, "locator"), &spec);
		rc = client_run(settings, REQUEST_FORGET, request, NULL);
	}
	if (rc == 0 && r->done)
		rc = survey(&r->plan, settings, &spec, forget_recheck_locator);
	locator_spec_release(&spec);
	return rc;
}

static enum status run(struct invocation *in)
{
	const char *locator = flag(in, "locator");
	struct forget_result r = { .done = flag(in, "yes") };
	int targets = !!locator + !!flag(in, "secret") + !!in->count, rc;
	bool remains;

	if (in->count == 1 && locator_is_url(in->operands[0]))
		locator = in->operands[0];
	r.by_locator = locator;
	r.by_name = in->count && !locator;
	if (targets != 1)
		rc = error_invalid("give either a skill, --locator with a URL "
				   "or a path, or --secret with the secret on "
				   "standard input");
	else if (locator)
		rc = forget_named(&r, &in->settings, locator);
	else
		rc = forget_content(&r, in);
	if (rc == 0)
		OUTPUT_RESULT(in, &r, print, encode);
	remains = locator && r.plan.remains.n;
	forget_plan_release(&r.plan);
	return rc < 0 ? STATUS_FAILED : remains ? STATUS_FINDINGS : STATUS_FINE;
}

const struct command forget_command = {
	.name = "forget",
	.operands = "[SKILL[@N] [FILE]]",
	.summary = "erase stored content, a URL or a path, on the record",
	.max = 2,
	.run = run,
	.flags = { { "secret", NULL,
		     "erase every file that holds the text on standard input",
		     0 },
		   { "locator", "SOURCE",
		     "erase this URL, host or path from the record", 0 },
		   { "yes", NULL,
		     "erase it; without this, only say what would go", 'y' } },
	.reports = true,
};
