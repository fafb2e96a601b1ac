/* Looking an installation over, without changing it. */
#ifndef DOCTOR_DOCTOR_H
#define DOCTOR_DOCTOR_H

#include "agent/record/client.h"
#include "agent/store/status.h"
#include "scanner/harness/profile.h"

enum check_state {
	CHECK_OK,
	CHECK_NOTE, /* worth knowing, and no fault */
	CHECK_BLIND,
	CHECK_PROBLEM,
	CHECK_STATES
};

struct check {
	const char *name;
	char *harness; /* or NULL */
	enum check_state state;
	char *detail, *fix; /* a problem always has a fix */
};

struct doctor {
	VEC(struct check) checks;
	/* What the checks share. */
	struct settings settings;
	struct profiles profiles;
	struct watcher watcher;
	struct store *store; /* an empty one if it cannot be opened */
	struct store_status status;
	char *restart; /* how to restart this user's watcher */
	/* What the next checks are about. */
	const char *name, *harness;
};

/* Fails only if there is no home to look in. Release the result either way. */
int doctor_run(struct doctor *c);
void doctor_release(struct doctor *c);

/* For the files of this folder. The fix is that of the last check added. */
void check_add(struct doctor *c, enum check_state state, const char *fmt, ...)
	PRINTF(3, 4);
void check_fix(struct doctor *c, const char *fmt, ...) PRINTF(2, 3);

/* Adds a check whose detail is the pending error, which it ends. */
void check_add_error(struct doctor *c, enum check_state state);

/* The fix is a command, and a path that it acts on. */
void check_fix_on(struct doctor *c, const char *command, const char *path);

/* Adds a check that is fine, unless one of this subject has said more. */
void check_pass(struct doctor *c, const char *fmt, ...) PRINTF(2, 3);

/* `rc` is that of a loader, whose error has the file, the line and why. */
void check_loaded(struct doctor *c, int rc);

void check_service(struct doctor *c);
void check_machine(struct doctor *c);
void check_delivery(struct doctor *c);
void check_hook_rules(struct doctor *c);
void check_hooks(struct doctor *c);
void check_credentials(struct doctor *c);
void check_roots(struct doctor *c);
void check_readers(struct doctor *c);
void check_watches(struct doctor *c);

#endif
