/* The watcher as a systemd user service. */
#ifndef SETUP_SERVICE_H
#define SETUP_SERVICE_H

#include "agent/record/settings.h"
#include "agent/setup/edit.h"

#define SERVICE_NAME "skilltrail.service"

/* Does a user manager answer? Asking changes nothing. */
bool service_usable(void);

/*
 * Opens an edit of the unit file and plans it. `program` is skilltrail's
 * absolute path. Release the edit either way.
 */
int service_plan(struct edit *e, const struct settings *s, const char *program,
		 bool undo);

/* Both apply the edit, and need a usable manager. */
int service_start(const struct edit *e);
int service_stop(const struct edit *e);

#endif
