#include "agent/restore/recover.h"

#include "agent/revoke/revoke.h"

int change_open(struct change_run *run, const struct settings *settings)
{
	return change_begin(run, settings) < 0 ? -1 : revoke_recover(run);
}

bool change_unfinished(const struct settings *settings)
{
	struct store *s = store_open_reader(settings->state_dir);
	struct operation op = { 0 };
	bool open =
		s && (operation_unfinished(s, &op) || revocation_open_pass(s));

	operation_release(&op);
	store_close(s);
	return open;
}

int change_recover(const struct settings *settings)
{
	struct change_run run;
	int rc;

	if (!change_unfinished(settings) || change_busy(settings))
		return 0;
	rc = change_open(&run, settings);
	return change_close(&run) < 0 ? -1 : rc;
}
