/* Classifies a skill's files and folders, by rules/ignore.yaml. */
#ifndef TREE_IGNORE_H
#define TREE_IGNORE_H

#include "scanner/tree/credential.h"

/* The file that makes a folder a virtual environment, whatever its name. */
#define VENV_FILE "pyvenv.cfg"

/* A file that we are writing into a skill, which may be executable already. */
#define OUR_TEMP_FILE ".skilltrail.tmp"

/* Each list has patterns for strings_match(), from the key of the same name. */
struct ignore {
	struct strings folders, libraries, internals;
	struct strings files, temporary, swap;
	struct strings runtime, runtime_folders;
	struct strings sources, instructions, prose;
	struct credential_rules credentials;
	char *state_dir; /* the real path of the state folder, or NULL */
};

/* Also loads rules/credentials.yaml. Release `ignore` even on failure. */
int ignore_load(struct ignore *ignore, const char *user_dir);
void ignore_release(struct ignore *ignore);

/* Is this the name of an ignored or a temporary file? */
bool ignore_file(const struct ignore *ignore, const char *name);

/* The age at which a file of this name becomes content: 0, a time, or NEVER. */
int64_t ignore_lifetime(const struct ignore *ignore, const char *name);

/* Does a folder of this name hold dependencies, or the internals of a tool? */
bool ignore_folder(const struct ignore *ignore, const char *name);

/* Is the file runtime data? `in_folder` if it is below a runtime folder. */
bool ignore_runtime(const struct ignore *ignore, const char *name,
		    bool in_folder);

/* Is the file runtime data by being a database, or a database's journal? */
bool ignore_database(const struct ignore *ignore, int dir, const char *path);

/* ignore_runtime() or ignore_database(), for a path within the folder `top`. */
bool ignore_runtime_path(const struct ignore *ignore, const char *top,
			 const char *path);

/* May a file of this name be stored, if it is an item of its own? */
bool ignore_prose(const struct ignore *ignore, const char *name);

/* Does some rule for credentials have this name? */
bool ignore_credential_name(const struct ignore *ignore, const char *name);

/* What makes the file a credential, if anything does. */
enum credential_match ignore_credential(const struct ignore *ignore,
					const char *name, struct span content);

/*
 * Is the file on disk a credential, by its name and its first bytes? With
 * `runtime`, the rules for runtime data of any name apply too.
 */
bool ignore_credential_file(const struct ignore *ignore, int dir,
			    const char *path, bool runtime);

#endif
