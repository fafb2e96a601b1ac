/* The watcher as a systemd service. */
#ifndef SETUP_SERVICE_H
#define SETUP_SERVICE_H

#include "agent/config/settings.h"
#include "agent/setup/edit.h"

enum service_kind {
	SERVICE_USER,
	/* A system unit that runs as the user, and may start fanotify. */
	SERVICE_SYSTEM,
};

/* Does systemd's user or system manager answer? Asking changes nothing. */
bool service_usable(enum service_kind kind);

/* Is there a unit file of that kind for this user? */
bool service_installed(enum service_kind kind, const struct settings *s);

/* Counts a package's unit of the same name too. Needs a usable manager. */
bool service_enabled(enum service_kind kind, const struct settings *s);

/* Commands for the user: to restart the service, and to do without systemd. */
char *service_restart_command(enum service_kind kind, const struct settings *s);
char *service_by_hand(const char *program);

/*
 * Opens an edit of the unit file and plans it. `program` is skilltrail's
 * absolute path. Release the edit either way.
 */
int service_plan(struct edit *e, enum service_kind kind,
		 const struct settings *s, const char *program, bool undo);

/* Applies the edit, through sudo(8) for a system unit. */
int service_apply(const struct edit *e, enum service_kind kind);

/* Each applies the edit and tells the manager, which must be usable. */
int service_start(const struct edit *e, enum service_kind kind);
int service_stop(const struct edit *e, enum service_kind kind);

#endif
