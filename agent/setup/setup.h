/* Installs or removes the watcher's service and each harness's hook. */
#ifndef SETUP_SETUP_H
#define SETUP_SETUP_H

#include "agent/setup/hook.h"
#include "agent/setup/service.h"
#include "scanner/base/error.h"

struct setup_options {
	const char *harness; /* the only one, or NULL for all that are found */
	bool yes;	     /* without it, nothing is changed */
	bool undo, gate, fanotify, no_service;
};

/* What became, or would become, of one file. */
struct setup_step {
	enum { STEP_SERVICE, STEP_REPLACED_SERVICE, STEP_HOOK } kind;
	const char *name; /* "service", or the harness */
	struct edit edit;
	struct buf diff;
	char *needs;	     /* what is left for the user to do, or NULL */
	const char *ungated; /* what the gate cannot close, or NULL */
	struct error error;  /* with a message, if the step failed */
	/* For a service: */
	enum service_kind service;
	bool systemd; /* its manager answers */
	bool starts;
};

struct setup {
	struct setup_options options;
	const struct settings *settings;
	struct hook_sites sites;
	char *program, *hook; /* absolute paths */
	VEC(struct setup_step) steps;
};

/*
 * Fails only if it cannot begin: a step that fails keeps its error, and the
 * others are still taken. Release the setup either way.
 */
int setup_run(struct setup *s, const struct settings *settings,
	      const struct setup_options *options);
void setup_release(struct setup *s);

#endif
