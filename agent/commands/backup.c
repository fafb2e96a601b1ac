#include "agent/store/backup.h"

#include "agent/change/backup_folders.h"
#include "agent/cli/command.h"
#include "agent/store/checksum.h"
#include "agent/store/verify.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

static int copy(const struct settings *settings, const char *dir)
{
	json_object *request = json_object_new_object();
	struct store *s;
	int rc;

	json_set_str(request, "path", dir);
	/* A store that cannot be written is the one that most needs a copy. */
	if (client_run(settings, REQUEST_BACKUP, request, NULL) < 0)
		log_note("copying the record as it stands");
	s = store_open_reader(settings->state_dir);
	rc = s && store_exists(s) ? backup_copy(s, dir) : -1;
	store_close(s);
	return rc;
}

static void fingerprint(struct invocation *in, const char *dir, struct store *s,
			const struct verdict *v, const struct strings *torn)
{
	long long entries = checksum_entries(s);
	bool sound = v->state <= CHAIN_EMPTY;

	EACH (table, *torn)
		output_line(&in->out, YELLOW,
			    "part of the table '%s' could not be read", *table);
	output_line(&in->out, PLAIN, "%s holds %lld entr%s and the keys", dir,
		    entries, entries == 1 ? "y" : "ies");
	output_line(&in->out, sound ? PLAIN : RED, "the copy is %s%s%s",
		    verdict_state_name(v), sound ? "" : ": ",
		    sound ? "" : buf_str(&v->reason));
	output_line(&in->out, DIM,
		    "To use it, stop the watcher, move %s aside, and copy this "
		    "folder there.",
		    in->settings.state_dir);
}

static enum status check(struct invocation *in, const char *dir,
			 const struct strings *torn)
{
	struct store *s = store_open_reader(dir);
	struct key_pair key;
	struct verdict v;
	bool signs;

	if (!s)
		return STATUS_FAILED;
	verify_store(s, NULL, &v);
	signs = signer_load(s, &key) == 0;
	if (in->json) {
		json_object *tables = json_set_array(in->json, "torn");

		json_set_str(in->json, "path", dir);
		verdict_describe(in->json, &v, NULL);
		EACH (table, *torn)
			json_add(tables, json_string(span_of(*table)));
	} else {
		fingerprint(in, dir, s, &v, torn);
	}
	buf_release(&v.reason);
	store_close(s);
	return v.state <= CHAIN_EMPTY && signs ? STATUS_FINE : STATUS_FINDINGS;
}

static enum status run(struct invocation *in)
{
	char *dir = path_from_cwd(in->operands[0]);
	const char *state = in->settings.state_dir;
	enum status status = STATUS_FAILED;
	struct strings torn = { 0 };

	if (!dir)
		error_invalid("cannot tell where '%s' is", in->operands[0]);
	else if (shelves_outside(state, dir) == 0 && backup_prepare(dir) == 0 &&
		 (flag(in, "salvage") ? backup_salvage(state, dir, &torn)
				      : copy(&in->settings, dir)) == 0 &&
		 shelves_copy(state, dir) == 0)
		status = check(in, dir, &torn);
	strings_release(&torn);
	free(dir);
	return status;
}

const struct command backup_command = {
	.name = "backup",
	.operands = "DIR",
	.summary = "copy the record and its keys into a new folder",
	.min = 1,
	.max = 1,
	.run = run,
	.flags = { { "salvage", NULL,
		     "build a new store from what a damaged one still has",
		     0 } },
	.reports = true,
};
