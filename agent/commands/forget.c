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
	else if (utf16_marked(buf_span(&bytes)))
		rc = error_invalid("the secret is in UTF-16; give it in UTF-8");
	buf_add(secret, span_trim(utf8_unmarked(buf_span(&bytes))));
	buf_release(&bytes);
	return rc;
}

static int plan(struct invocation *in, struct span secret, json_object *answer,
		json_object *request)
{
	struct store *s = store_open_reader(in->settings.state_dir);
	struct forgetting what = { .secret = secret };
	struct version v = { 0 };
	bool numbered = false;
	char *file = NULL;
	int rc = s ? 0 : -1;

	if (s && in->count)
		rc = operand_choose(s, in->operands[0], &v, &numbered);
	if (rc == 0 && in->count) {
		file = operand_named_file(&v, in->operands, in->count);
		what = (struct forgetting){ secret, v.skill,
					    numbered ? v.number : 0, file };
	}
	if (rc == 0)
		rc = forget_plan(s, &what, answer, request);
	free(file);
	version_release(&v);
	store_close(s);
	return rc;
}

static void add_holders(struct buf *out, json_object *holders)
{
	const char *last = NULL;

	JSON_EACH (h, holders) {
		const char *file = json_str(h.v, "file");

		if (h.i == HOLDERS_SHOWN) {
			buf_addf(out, " and %zu more",
				 json_count(holders) - h.i);
			return;
		}
		buf_adds(out, h.i ? ", " : "");
		if (file && !str_eq(file, last))
			buf_addf(out, "%s of ", file);
		if (file)
			buf_addf(out, "%s@%lld", json_text(h.v, "skill").p,
				 (long long)json_int(h.v, "version"));
		else
			buf_addf(out, "content of entry %lld",
				 (long long)json_int(h.v, "seq"));
		last = file;
	}
	if (!out->n)
		buf_adds(out, "content that no entry holds");
}

static void print_files(struct output *out, json_object *files,
			enum colour colour, const char *verb)
{
	JSON_EACH (f, files) {
		struct buf text = { 0 };

		add_holders(&text, json_get(f.v, "holders"));
		output_line(out, colour, "%s %s", verb, buf_str(&text));
		buf_release(&text);
	}
}

static void print_remains(struct output *out, json_object *remains)
{
	struct grid g = { .indent = 2 };

	if (json_count(remains))
		output_line(out, BOLD, "It is still in:");
	JSON_EACH (r, remains)
		for (size_t i = 0; i < LEN(places); i++) {
			struct buf place = { 0 };

			if (!json_is(r.v, "where", places[i].where))
				continue;
			path_abbreviate(&place, json_text(r.v, "place").p);
			grid_cell(&g, RED, "%s", places[i].label);
			grid_cell(&g, PLAIN, "%s: %s", buf_str(&place),
				  places[i].advice);
			grid_end_row(&g);
			buf_release(&place);
		}
	grid_print(&g, out);
}

static void fingerprint(struct output *out, json_object *o, bool by_name,
			bool done)
{
	const char *verb = done ? "erased" : "would erase";
	long long fingerprints = json_int(o, "fingerprints");
	bool any = fingerprints || json_count(json_get(o, "files")) ||
		   json_count(json_get(o, "runtime"));

	print_files(out, json_get(o, "files"), PLAIN, verb);
	JSON_EACH (copy, json_get(o, "runtime"))
		output_line(out, PLAIN, "%s the copy of %s of %s", verb,
			    json_text(copy.v, "file").p,
			    json_text(copy.v, "skill").p);
	if (fingerprints)
		output_line(out, PLAIN, "%s %lld fingerprint%s", verb,
			    fingerprints, plural(fingerprints));
	print_files(out, json_get(o, "kept"), YELLOW,
		    done ? "kept" : "would keep");
	if (json_count(json_get(o, "kept")))
		output_line(out, YELLOW,
			    "Other versions have what is kept. Name the file "
			    "to erase it from all.");
	if (any && by_name)
		output_line(out, DIM,
			    "Other files may have the same lines; --secret "
			    "finds a text in all.");
	if (!any)
		output_line(out, PLAIN, "There is nothing to erase.");
	print_remains(out, json_get(o, "remains"));
	if (any && !done)
		output_line(out, BOLD,
			    "Run again with --yes to erase it. That cannot be "
			    "undone.");
}

static int forget(struct invocation *in, struct span secret, json_object *o)
{
	struct client client = { .settings = &in->settings };
	json_object *request = json_object_new_object(), *reply = NULL;
	int rc = client_sync(&client) < 0 ? -1 : plan(in, secret, o, request);

	/* Even with nothing to erase, this finishes what was interrupted. */
	if (rc == 0 && flag(in, "yes"))
		rc = client_run(&in->settings, REQUEST_FORGET,
				json_object_get(request), &reply);
	json_set_bool(o, "preview", !reply);
	if (rc == 0 && !in->json)
		fingerprint(&in->out, o, in->count, reply);
	json_object_put(request);
	json_object_put(reply);
	return rc;
}

static enum status run(struct invocation *in)
{
	json_object *o =
		in->json ? json_object_get(in->json) : json_object_new_object();
	struct buf secret = { 0 };
	int rc = -1;

	if (!flag(in, "secret") == !in->count)
		error_invalid(
			"give either a skill, or --secret with the secret on "
			"standard input");
	else if (in->count || read_secret(&secret) == 0)
		rc = forget(in, buf_span(&secret), o);
	json_object_put(o);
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
