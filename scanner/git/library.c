#include "scanner/git/library.h"

#include <dlfcn.h>

#define QUOTE(x) #x
#define TEXT_OF(x) QUOTE(x)

/* Each minor release has its own ABI, so only the headers' one will do. */
#define RELEASE TEXT_OF(LIBGIT2_VER_MAJOR) "." TEXT_OF(LIBGIT2_VER_MINOR)

/* Bytes. Trees are cached too, which by default only small ones are. */
#define CACHE_MAX (32 * MIB)
#define CACHED_TREE_MAX MIB
#define MAPPED_MAX (256 * MIB)
#define WINDOW_SIZE (32 * MIB)

struct library git;

static void configure(void)
{
	/* These change nothing that is read here, yet libgit2 refuses them. */
	static const char *extensions[] = { "partialclone", "preciousobjects",
					    "relativeworktrees",
					    "worktreeconfig" };

	for (int level = GIT_CONFIG_LEVEL_SYSTEM;
	     level <= GIT_CONFIG_LEVEL_GLOBAL; level++)
		git.libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "/dev/null");
	git.libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, LEN(extensions));
	/*
	 * Git checks the owner for fear of what a config may run. We run none.
	 */
	git.libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
	git.libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)CACHE_MAX);
	git.libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE,
			 CACHED_TREE_MAX);
	git.libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, WINDOW_SIZE);
	git.libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, MAPPED_MAX);
}

#define SYMBOL(name) { "git_" #name, &git.name },

const char *library_load(void)
{
	static const struct {
		const char *name;
		void *slot;
	} symbols[] = { LIBRARY_FUNCTIONS(SYMBOL) };
	void *handle = dlopen("libgit2.so." RELEASE, RTLD_LAZY | RTLD_LOCAL);

	if (!handle)
		return "libgit2 " RELEASE " is not installed";
	for (size_t i = 0; i < LEN(symbols); i++) {
		void *function = dlsym(handle, symbols[i].name);

		if (!function)
			return "libgit2 " RELEASE " lacks a function";
		memcpy(symbols[i].slot, &function, sizeof(function));
	}
	if (git.libgit2_init() < 0)
		return "libgit2 " RELEASE " cannot be initialised";
	configure();
	return NULL;
}
