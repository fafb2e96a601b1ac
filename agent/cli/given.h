/* Signed text, and the keys to check it with, as a user gives them. */
#ifndef CLI_GIVEN_H
#define CLI_GIVEN_H

#include "agent/cli/command.h"

#define FLAG_KEY                                                              \
	{                                                                     \
		"key", "KEY", "trust this public key, or those in this file", \
			0                                                     \
	}

/* Reads a file, a pipe or "-" as UTF-8. Says what is wrong. */
int given_text(const char *file, struct buf *out, size_t max);

/* Adds the keys to trust. Returns "given", "pinned" or "own"; or NULL. */
const char *given_keys(struct invocation *in, struct public_keys *keys);

#endif
