/* Where one Hermes profile keeps things. Its tools name skills, not paths. */
#ifndef HARNESS_HERMES_HOME_H
#define HARNESS_HERMES_HOME_H

#include "scanner/harness/reader.h"

/*
 * The folder of the skill that a call names. If there is none on the disk, it
 * is where Hermes would make one in that category, which may be NULL. NULL if
 * it is no skill's name.
 */
char *hermes_skill_folder(const struct reading *r, const char *name,
			  const char *category);

/* The file in the profile's cache that a shortened result names, or NULL. */
char *hermes_cache_file(const struct reading *r, struct span text);

#endif
