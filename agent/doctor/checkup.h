/* Looking an installation over, without changing it. */
#ifndef DOCTOR_CHECKUP_H
#define DOCTOR_CHECKUP_H

#include "agent/store/store.h"
#include "agent/watch/client.h"
#include "scanner/tree/profile.h"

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

struct checkup {
	VEC(struct check) checks;
	/* What the checks share. */
	struct settings settings;
	struct profiles profiles;
	struct watcher watcher;
	struct store *store; /* an empty one if it cannot be opened */
	json_object *status; /* as `status` prints it */
	char *restart;	     /* how to restart this user's watcher */
	/* What the next checks are about. */
	const char *name, *harness;
};

/* Fails only if there is no home to look in. Release the result either way. */
int checkup_run(struct checkup *c);
void checkup_release(struct checkup *c);

/* For the files of this folder. The fix is that of the last check added. */
void check_add(struct checkup *c, enum check_state state, const char *fmt, ...)
	PRINTF(3, 4);
void check_fix(struct checkup *c, const char *fmt, ...) PRINTF(2, 3);

/* The fix is a command, and a path that it acts on. */
void check_fix_on(struct checkup *c, const char *command, const char *path);

/* Adds a check that is fine, unless one of this subject has said more. */
void check_pass(struct checkup *c, const char *fmt, ...) PRINTF(2, 3);

/* `rc` is that of a loader, which has logged the file, the line and why. */
void check_loaded(struct checkup *c, int rc);

void check_service(struct checkup *c);
void check_machine(struct checkup *c);
void check_delivery(struct checkup *c);
void check_hook_rules(struct checkup *c);
void check_hooks(struct checkup *c);
void check_credentials(struct checkup *c);
void check_roots(struct checkup *c);
void check_readers(struct checkup *c);
void check_watches(struct checkup *c);

#endif
