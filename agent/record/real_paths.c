#include "agent/record/real_paths.h"

#include <sys/stat.h>

#include "scanner/base/path.h"
#include "scanner/base/table.h"

/* An answer may name any number of folders. */
#define DIRS_MAX 4096

struct real_paths {
	struct table dirs; /* by their spelling */
};

struct real_paths *real_paths_new(void)
{
	return xcalloc(1, sizeof(struct real_paths));
}

void real_paths_free(struct real_paths *known)
{
	if (known)
		table_release(&known->dirs, free);
	free(known);
}

static const char *resolve_dir(struct real_paths *known, struct span dir)
{
	char *real = table_get(&known->dirs, dir), *spelled;

	if (real)
		return real;
	if (known->dirs.n == DIRS_MAX)
		table_release(&known->dirs, free);
	spelled = span_dup(dir);
	real = path_real(spelled);
	table_put(&known->dirs, dir, real);
	free(spelled);
	return real;
}

char *real_paths_resolve(struct real_paths *known, const char *path)
{
	const char *name = path_base(path);
	struct span dir = { path, (size_t)(name - path) };
	struct stat st;
	char *real;

	if (*path != '/' || !*name || str_in(name, ". .."))
		return path_real(path);
	real = path_join(resolve_dir(known, dir), name);
	if (lstat(real, &st) < 0 || !S_ISLNK(st.st_mode))
		return real;
	free(real);
	return path_real(path);
}
