/* What is no part of a skill, by rules/ignore.yaml. */
#ifndef TREE_IGNORE_H
#define TREE_IGNORE_H

#include "scanner/base/buf.h"

/* The file that makes a folder a virtual environment, whatever its name. */
#define VENV_FILE "pyvenv.cfg"

struct ignore {
	struct strings folders, files; /* patterns for strings_match() */
	char *own; /* the real path of the state folder, or NULL */
};

/* Release the result either way. */
int ignore_load(struct ignore *ignore, const char *user_dir);
void ignore_release(struct ignore *ignore);

bool ignore_file(const struct ignore *ignore, const char *name);
bool ignore_folder(const struct ignore *ignore, const char *name);

#endif
