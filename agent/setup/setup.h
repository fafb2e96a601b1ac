/* Installs or removes the watcher's service and each harness's hook. */
#ifndef SETUP_SETUP_H
#define SETUP_SETUP_H

#include "agent/setup/hook.h"
#include "agent/setup/service.h"
#include "scanner/base/error.h"

struct setup_options {
	const char *harness; /* NULL for every harness that is in use */
	bool yes;	     /* make the changes, and not just plan them */
	bool undo, gate, no_gate, fanotify, no_service;
};

/* What became, or would become, of one file. */
struct setup_step {
	enum { STEP_SERVICE, STEP_REPLACED_SERVICE, STEP_HOOK } kind;
	const char *name; /* "service", or the harness */
	struct edit edit;
	struct buf diff;
	char *needs;	     /* what is left for the user to do, or NULL */
	const char *ungated; /* what the gate cannot deny, or NULL */
	struct error error;  /* with a message, if the step failed */
	/* For a service: */
	enum service_kind service;
	bool systemd; /* the service manager answers */
	bool starts;  /* the service is, or would be, enabled and started */
};

struct setup {
	struct setup_options options;
	const struct settings *settings;
	struct hook_configs hooks;
	char *program, *hook; /* absolute paths */
	VEC(struct setup_step) steps;
};

/*
 * Fails only if no step can be tried. A step that fails keeps its error, and
 * the other steps are still taken. Release the setup either way.
 */
int setup_run(struct setup *s, const struct settings *settings,
	      const struct setup_options *options);
void setup_release(struct setup *s);

#endif
