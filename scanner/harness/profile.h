/*
 * Where each harness keeps its skills and sessions, by rules/harnesses/. Four
 * more keys of a profile are read elsewhere: `hook` in setup/hook_config.c,
 * `notice` in scripts/notice_forms.sh, `gate` in harness/gate_forms.c, and
 * `installers` in shell/install.c.
 */
#ifndef HARNESS_PROFILE_H
#define HARNESS_PROFILE_H

#include "scanner/base/yaml.h"

/* Where a harness looks for a project's files, from the working directory. */
enum search {
	SEARCH_CWD,
	SEARCH_TOP,	   /* only the top of the repository */
	SEARCH_REPOSITORY, /* up to the top; with no repository, the cwd */
	SEARCH_PARENTS,	   /* up to the top; with no repository, up to / */
	SEARCH_ALL,
};

/* What becomes of a NAME.md that lies in a root. */
enum flat { FLAT_IGNORED, FLAT_UNLISTED, FLAT_LISTED, FLAT_COMMAND };

/* Which of two skills with one name loads. */
enum duplicates { DUPLICATES_FIRST, DUPLICATES_NEITHER, DUPLICATES_VARY };

/* What a rule that turns a skill off does to it. */
enum effect {
	EFFECT_OFF,
	EFFECT_USER_ONLY, /* a person can still ask for it */
	EFFECT_REFUSED,	  /* the model is offered it, and cannot have it */
};

/* The rules that may differ from one root to the next. */
struct layout {
	int64_t min_depth, max_depth;
	enum search search;
	enum flat flat;
	bool hidden, nested, gitignore, linked_folder, linked_file, any_case;
};

struct load_root {
	char *path; /* relative, if the root is a project's */
	struct layout layout;
};

/* How a `disable` rule compares a value. */
enum test { TEST_SET, TEST_IS, TEST_IS_NOT, TEST_HAS, TEST_LACKS, TEST_ITEM };

/* One item of a profile's `disable`. */
struct disable_rule {
	char *in; /* "front-matter", "settings", or a file in the skill */
	char *key;
	enum test test;
	struct strings values; /* for TEST_ITEM, keys and values in turn */
	enum effect effect;
};

/* The instruction files that a harness reads, such as AGENTS.md. */
struct instructions {
	struct strings user, project;
	bool first_only; /* only the first file of a list counts, per folder */
	enum search search;
	struct strings fallback; /* in a folder that has none of `project` */
	char *named_by; /* a key in the settings that replaces `project` */
};

/* How a harness decides which skills to offer. See skilltrail-rules(5). */
struct loading {
	VEC(struct load_root) roots; /* the first wins */
	struct layout layout;
	struct strings skip, skip_in_skill;
	bool by_folder; /* the name is the folder's, not the declared one */
	bool alias;	/* the folder's and the declared name both work */
	char *replace;	/* characters of a name that become '-' */
	int64_t max_name, max_size, budget, max_description;
	unsigned fatal, disregard; /* a bit for each enum frontmatter_fault */
	enum duplicates duplicates;
	bool project_overrides;
	struct strings bundled, settings;
	VEC(struct disable_rule) off;
	char *more_roots, *trusted; /* keys in the settings */
	struct {
		char *folders, *index;
		bool prefix, bare;
	} plugins;
	struct instructions instructions;
};

/* Transcripts of one format, and where a harness keeps them. */
struct transcript_kind {
	char *reader;
	char *folder; /* NULL if it needs a variable that is not set */
	char *files;
	struct strings skip;
	int64_t depth;
	struct strings rows; /* for a database, a query for each layout */
};

struct profile {
	char *name;
	char *checked; /* the version of the harness that it describes */
	char *home;    /* exists if the harness is in use; or NULL */
	char *session_variable; /* gives tools the session's id; or NULL */
	struct strings roots;	/* the user's and plugins', absolute */
	struct strings project_roots; /* relative to a project */
	/* Patterns for the folders that each hold one version of a plugin. */
	struct strings version_folders;
	struct loading loading;
	VEC(struct transcript_kind) transcripts;
};

struct profiles {
	struct profile *v;
	size_t n, cap;
	/* Every profile's `calls`, since harnesses read each other's files. */
	struct strings calls;
};

/* A user's profile replaces the built-in one. Release the list either way. */
int profiles_load(struct profiles *all, const char *user_dir);
void profiles_release(struct profiles *all);

/* NULL if there is no profile of that name. */
struct profile *profile_named(const struct profiles *all, const char *name);

/* The kind whose `files` match the path's name, or else the first; or NULL. */
const struct transcript_kind *profile_transcript(const struct profile *p,
						 const char *path);

#endif
