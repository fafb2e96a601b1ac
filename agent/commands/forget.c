#include "agent/forget/forget.h"

#include <unistd.h>

#include "agent/cli/command.h"
#include "agent/cli/grid.h"
#include "agent/cli/operands.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

#define HOLDERS_SHOWN 4

struct forget_result {
	struct forget_plan plan;
	bool by_name; /* a skill was named, not a secret */
	bool done;
};

/* In the order of enum remains_in. */
static const struct {
	const char *where, *label, *advice;
} places[] = {
	{ "live", "LIVE", "edit it, or its next version is stored with this" },
	{ "quarantine", "QUARANTINE", "edit or remove it yourself" },
	{ "backup", "BACKUP", "remove that copy, and make a new one" },
	{ "chain", "CHAIN", "an entry cannot be changed" },
	{ "file-list", "CHAIN", "a list of file names cannot be erased" },
	{ "table", "TABLE", "what came from sessions expires" },
	{ "unread", "UNKNOWN", "it could not be read" },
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

static void print(struct output *out, const struct forget_result *r)
{
	const struct forget_plan *plan = &r->plan;
	const char *verb = r->done ? "erased" : "would erase";
	long long fingerprints = (long long)plan->fingerprints.n;
	bool any = print_blobs(out, plan, FORGET_ERASE, verb) || fingerprints ||
		   plan->copies.n;
	struct grid g = { .indent = 2 };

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
		output_line(out, PLAIN, "There is nothing to erase.");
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
	json_object *kept = json_set_array(o, "kept"), *remains;

	EACH (b, r->plan.blobs)
		if ((*b)->action == FORGET_ERASE)
			encode_blob(json_add_object(files), *b);
		else if ((*b)->action == FORGET_KEEP)
			encode_blob(json_add_object(kept), *b);
	encode_copies(json_set_array(o, "runtime"), &r->plan);
	json_set_int(o, "fingerprints", (int64_t)r->plan.fingerprints.n);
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

static enum status run(struct invocation *in)
{
	struct forget_result r = { .by_name = in->count,
				   .done = flag(in, "yes") };
	struct client client = { .settings = &in->settings };
	struct buf secret = { 0 };
	int rc = -1;

	if (!flag(in, "secret") == !in->count)
		error_invalid(
			"give either a skill, or --secret with the secret on "
			"standard input");
	else if ((in->count || read_secret(&secret) == 0) &&
		 client_sync(&client) >= 0)
		rc = make_plan(&r.plan, in, buf_span(&secret));
	/* Even with nothing to erase, this finishes what was interrupted. */
	if (rc == 0 && r.done)
		rc = erase(&in->settings, &r.plan);
	if (rc == 0)
		OUTPUT_RESULT(in, &r, print, encode);
	forget_plan_release(&r.plan);
	buf_release(&secret);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command forget_command = {
	.name = "forget",
	.operands = "[SKILL[@N] [FILE]]",
	.summary = "erase stored content from the disk, on the record",
	.max = 2,
	.run = run,
	.flags = { { "secret", NULL,
		     "erase every file that holds the text on standard input",
		     0 },
		   { "yes", NULL,
		     "erase it; without this, only say what would go", 'y' } },
	.reports = true,
};
