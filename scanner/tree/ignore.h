/* What kind of file a skill holds, by rules/ignore.yaml. */
#ifndef TREE_IGNORE_H
#define TREE_IGNORE_H

#include "scanner/tree/credential.h"

/* The file that makes a folder a virtual environment, whatever its name. */
#define VENV_FILE "pyvenv.cfg"

/* A file that we are writing into a skill, which may be executable already. */
#define OUR_TEMP_FILE ".skilltrail.tmp"

/* Each list has patterns for strings_match(). */
struct ignore {
	struct strings folders, libraries, internals;
	struct strings files, temporary, swap;
	struct strings runtime, runtime_folders;
	struct strings sources, instructions;
	struct credential_rules credentials;
	char *own; /* the real path of the state folder, or NULL */
};

/* Also loads rules/credentials.yaml. Release the result either way. */
int ignore_load(struct ignore *ignore, const char *user_dir);
void ignore_release(struct ignore *ignore);

/* Is it ignored or temporary? */
bool ignore_file(const struct ignore *ignore, const char *name);

/* The age at which such a file becomes content, which may be NEVER. */
int64_t ignore_lifetime(const struct ignore *ignore, const char *name);

/* Does it hold dependencies, or the internals of a tool? */
bool ignore_folder(const struct ignore *ignore, const char *name);

/* `in_folder` says whether it lies below one of the runtime folders. */
bool ignore_runtime(const struct ignore *ignore, const char *name,
		    bool in_folder);

/* Is it runtime data by its content, whatever its name? */
bool ignore_database(const struct ignore *ignore, int dir, const char *path);

/* By either of those, for a path within the folder `top`. */
bool ignore_runtime_path(const struct ignore *ignore, const char *top,
			 const char *path);

/* Does some rule for credentials have this name? */
bool ignore_credential_name(const struct ignore *ignore, const char *name);

/* What makes the file a credential, if anything does. */
enum credential_match ignore_credential(const struct ignore *ignore,
					const char *name, struct span content);

/*
 * Is the file on the disk one, by its name and its first bytes? With `runtime`,
 * the rules for runtime data of any name apply too.
 */
bool ignore_credential_file(const struct ignore *ignore, int dir,
			    const char *path, bool runtime);

#endif
