/* What the checks of `doctor` share, and how each reports its result. */
#ifndef DOCTOR_CHECK_H
#define DOCTOR_CHECK_H

#include "agent/doctor/doctor.h"
#include "agent/record/client.h"
#include "agent/setup/hook_config.h"
#include "agent/store/status.h"
#include "scanner/harness/profile.h"

struct doctor {
	struct checks *checks;
	struct settings settings;
	struct profiles profiles;
	struct hook_configs hooks;
	struct watcher watcher;
	struct store *store; /* empty if the real store cannot be opened */
	struct store_status status;
	char *restart; /* tells the user how to restart the watcher */
	const char *name, *harness; /* copied into each check that is added */
};

void check_add(struct doctor *d, enum check_state state, const char *fmt, ...)
	PRINTF(3, 4);

/* Adds a passed check, unless one of this name and harness has failed. */
void check_pass(struct doctor *d, const char *fmt, ...) PRINTF(2, 3);

/* Sets the fix of the check that was added last. */
void check_fix(struct doctor *d, const char *fmt, ...) PRINTF(2, 3);

/* Sets a fix that runs `command` on `path`. */
void check_fix_on(struct doctor *d, const char *command, const char *path);

/* Takes the pending error, and adds a check with its message. */
void check_add_error(struct doctor *d, enum check_state state);

/* The checks that have files of their own. */
void check_hook(struct doctor *d, const struct hook_config *config);
void check_credentials(struct doctor *d);
void check_delivery(struct doctor *d);
void check_roots(struct doctor *d);
void check_repositories(struct doctor *d);
void check_readers(struct doctor *d);
void check_watches(struct doctor *d);
void check_quarantine(struct doctor *d);

#endif
