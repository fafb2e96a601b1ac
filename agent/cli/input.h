/* Text and keys, as a user gives them. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "agent/cli/command.h"

#define FLAG_KEY                                                              \
	{                                                                     \
		"key", "KEY", "trust this public key, or those in this file", \
			0                                                     \
	}

/* Read a file, a pipe or "-", the second as UTF-8. They say what is wrong. */
int input_bytes(const char *file, struct buf *out, size_t max);
int input_text(const char *file, struct buf *out, size_t max);

/* Adds the keys to trust. Returns "given", "pinned" or "own"; or NULL. */
const char *input_keys(struct invocation *in, struct public_keys *keys);

#endif
