#include "agent/store/backup.h"

#include "agent/change/backup_folders.h"
#include "agent/cli/command.h"
#include "agent/store/checksum.h"
#include "agent/store/verify.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

struct backup_result {
	const char *dir, *state_dir;
	struct strings torn; /* the tables that lost rows in a salvage */
	struct chain_verdict verdict; /* on the copy */
	long long entries;
};

static void print(struct output *out, const struct backup_result *r)
{
	bool sound = r->verdict.state <= CHAIN_EMPTY;

	EACH (table, r->torn)
		output_line(out, YELLOW,
			    "part of the table '%s' could not be read", *table);
	output_line(out, PLAIN, "%s holds %lld entr%s and the keys", r->dir,
		    r->entries, r->entries == 1 ? "y" : "ies");
	output_line(out, sound ? PLAIN : RED, "the copy is %s%s%s",
		    chain_verdict_name(&r->verdict), sound ? "" : ": ",
		    sound ? "" : buf_str(&r->verdict.reason));
	output_line(out, DIM,
		    "To use it, stop the watcher, move %s aside, and copy this "
		    "folder there.",
		    r->state_dir);
}

static void encode(json_object *o, const struct backup_result *r)
{
	json_set_strings(o, "torn", &r->torn);
	json_set_str(o, "path", r->dir);
	chain_verdict_describe(o, &r->verdict);
}

static int copy(const struct settings *settings, const char *dir)
{
	json_object *request = json_object_new_object();
	struct store *s;
	int rc;

	json_set_str(request, "path", dir);
	/* Go on without the note: an unwritable store most needs a copy. */
	if (client_run(settings, REQUEST_BACKUP, request, NULL) < 0)
		log_note("copying the record as it stands");
	s = store_open_reader(settings->state_dir);
	rc = s && store_exists(s) ? backup_copy(s, dir) : -1;
	store_close(s);
	return rc;
}

static enum status run(struct invocation *in)
{
	char *dir = path_from_cwd(in->operands[0]);
	const char *state = in->settings.state_dir;
	struct backup_result r = { .dir = dir, .state_dir = state };
	enum status status = STATUS_FAILED;
	struct store *s = NULL;
	struct key_pair key;

	if (!dir)
		error_invalid("cannot tell where '%s' is", in->operands[0]);
	else if (backup_folders_check(state, dir) == 0 &&
		 backup_prepare(dir) == 0 &&
		 (flag(in, "salvage") ? backup_salvage(state, dir, &r.torn)
				      : copy(&in->settings, dir)) == 0 &&
		 backup_folders_copy(state, dir) == 0)
		s = store_open_reader(dir);
	if (s) {
		verify_store(s, NULL, &r.verdict);
		status = signer_load(s, &key) == 0 &&
					 r.verdict.state <= CHAIN_EMPTY
				 ? STATUS_FINE
				 : STATUS_FINDINGS;
		r.entries = checksum_entries(s);
		OUTPUT_RESULT(in, &r, print, encode);
	}
	store_close(s);
	buf_release(&r.verdict.reason);
	strings_release(&r.torn);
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
