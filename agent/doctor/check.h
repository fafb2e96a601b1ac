/* What the checks of `doctor` share, and how each reports its result. */
#ifndef DOCTOR_CHECK_H
#define DOCTOR_CHECK_H

#include "agent/doctor/doctor.h"
#include "agent/record/client.h"
#include "agent/setup/hook_config.h"
#include "agent/store/status.h"
#include "scanner/harness/profile.h"

/* Where each harness's version can be read, by the profiles' `version`. */
struct version_sources {
	struct version_source *v;
	size_t n, cap;
};

/* Leaves the list empty on failure. */
int version_sources_load(struct version_sources *all, const char *user_dir);
void version_sources_release(struct version_sources *all);

struct doctor {
	struct checks *checks;
	struct settings settings;
	struct profiles profiles;
	struct hook_configs hooks;
	struct version_sources versions;
	struct watcher watcher;
	struct store *store; /* empty if the real store cannot be opened */
	struct store_status status;
	bool revoked;  /* some revocation is in force */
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

/* The first program of that name on PATH, to be freed; or NULL. */
char *program_on_path(const char *name);

/* The checks that have files of their own. */
void check_hook(struct doctor *d, const struct hook_config *config);
void check_versions(struct doctor *d);
void check_credentials(struct doctor *d);
void check_delivery(struct doctor *d);
void check_roots(struct doctor *d);
void check_repositories(struct doctor *d);
void check_readers(struct doctor *d);
void check_watches(struct doctor *d);
void check_quarantine(struct doctor *d);

#endif
