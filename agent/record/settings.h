/* config.yaml and the environment. See skilltrail-config(5). */
#ifndef RECORD_SETTINGS_H
#define RECORD_SETTINGS_H

#include "scanner/base/buf.h"

struct settings {
	char *state_dir, *config_dir, *rules_dir;
	struct strings roots;
	int64_t depth, max_watches;
	int64_t settle, max_delay, poll, rescan, retention; /* milliseconds */
	int64_t retention_size;				    /* bytes */
	bool strict;					    /* privacy */
	bool polling; /* no events at all */
};

/* Release the result either way. */
int settings_load(struct settings *s);
void settings_release(struct settings *s);

#endif
