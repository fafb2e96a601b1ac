/* What the readers of Gemini CLI's forks share with its own. */
#ifndef HARNESS_GEMINI_H
#define HARNESS_GEMINI_H

#include "scanner/harness/reader.h"

/* Leaves only the output in a command's result, and notes if it still runs. */
void gemini_trim_shell_output(struct event *result);

/* A place among the parts of a prompt. It starts as all zeros. */
struct gemini_attached {
	bool open; /* among the files that were named with "@" */
	struct span name;
};

/* Reads a part if it belongs to an attached file, and returns true if so. */
bool gemini_read_attached(struct reading *r, struct gemini_attached *at,
			  struct span text);

#endif
