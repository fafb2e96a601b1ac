/* What a name says of a file in a skill, by rules/ignore.yaml. */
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

/* The same, for a path within a skill. */
bool ignore_runtime_path(const struct ignore *ignore, const char *path);

/* Does some rule for credentials have this name? */
bool ignore_credential_name(const struct ignore *ignore, const char *name);

/* What makes the file a credential, if anything does. */
enum credential_match ignore_credential(const struct ignore *ignore,
					const char *name, struct span content);

#endif
