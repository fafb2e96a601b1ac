/* The settings, from config.yaml and the environment: skilltrail-config(5). */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "agent/store/signature.h"

/* fanotify falls back on inotify, and inotify on polling. */
enum backend_choice {
	BACKEND_FANOTIFY,
	BACKEND_INOTIFY,
	BACKEND_POLL,
	BACKEND_AUTO, /* fanotify, if there is the privilege */
};

/* The user's agent, for `replay`, and what its sandbox allows. */
struct runner {
	char *command; /* or NULL */
	int64_t pairs;
	int64_t timeout, memory; /* of one run, in milliseconds and bytes */
	bool network;
	struct strings environment; /* the names of variables to pass on */
	struct strings mounts;
};

struct settings {
	struct runner runner;
	char *state_dir, *config_dir, *rules_dir;
	char *usual_state_dir; /* another machine's, if it is not state_dir */
	char *hosted_root;     /* for skills that come through the API */
	struct strings roots;
	char *checkpoint_command;	/* or NULL */
	char *rebuild_test;		/* or NULL */
	struct public_keys public_keys; /* pinned, for `verify` */
	int64_t depth, max_watches;
	int64_t settle, max_delay, poll, rescan, retention; /* milliseconds */
	int64_t patience;	/* ms that a program may hold up enforcement */
	int64_t retention_size; /* bytes */
	int64_t index_above;	/* bytes of fingerprints */
	bool strict;		/* privacy: strict */
	enum backend_choice backend;
};

/* Release the result either way. */
int settings_load(struct settings *s);
void settings_release(struct settings *s);

#endif
