/* Learns which folders are projects, from where sessions work and write. */
#ifndef RECORD_LEARN_H
#define RECORD_LEARN_H

#include "agent/record/roots.h"

struct learner {
	struct roots *roots; /* which gain the places of each project */
	/* Relative to a project: its roots, and the patterns for its files. */
	struct strings root_signs, file_signs;
	struct table visited; /* working directories already learned from */
	struct table indexed; /* repositories whose index has ever been read */
};

void learner_init(struct learner *l, struct roots *roots);
void learner_release(struct learner *l);

/*
 * Learns a session's working directory, its parents, and the subfolders in
 * which its repository has instruction files.
 */
void learn_dir(struct learner *l, const char *dir);

/* Has each working directory looked at anew, when it is next met. */
void learn_again(struct learner *l);

/* If the path is where a project keeps an item, learns that project. */
void learn_file(struct learner *l, const char *path);

/* Is the path in a folder that has the same name as a project's root? */
bool resembles_root(const struct learner *l, const char *path);

#endif
