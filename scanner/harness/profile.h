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
	SEARCH_TOP,	   /* the top of the repository alone */
	SEARCH_REPOSITORY, /* up to there; outside of one, here alone */
	SEARCH_PARENTS,	   /* up to there; outside of one, all the way */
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
	char *path; /* relative for a project's */
	struct layout layout;
};

enum test { TEST_SET, TEST_IS, TEST_IS_NOT, TEST_HAS, TEST_LACKS, TEST_ITEM };

struct off_rule {
	char *in; /* "front-matter", "settings", or a file in the skill */
	char *key;
	enum test test;
	struct strings values; /* for TEST_ITEM, keys and values in turn */
	enum effect effect;
};

struct instructions {
	struct strings user, project;
	bool first_only; /* of each list, in each folder */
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
	bool alias;	/* the other one works too */
	char *replace;	/* characters of a name that become '-' */
	int64_t max_name, max_size, budget, max_description;
	unsigned fatal, disregard; /* of enum fault */
	enum duplicates duplicates;
	bool project_overrides;
	struct strings bundled, settings;
	VEC(struct off_rule) off;
	char *more_roots, *trusted; /* keys in the settings */
	struct {
		char *folders, *index;
		bool prefix, bare;
	} plugins;
	struct instructions instructions;
};

/* Files of one format in which a harness tells what its sessions did. */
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
	char *checked;		/* the version that it describes */
	struct strings roots;	/* the user's and plugins', absolute */
	char *home;		/* it is in use if this exists; or NULL */
	char *session_variable; /* has the id in its tools' shells; or NULL */
	struct loading loading;
	struct strings project_roots; /* relative to a project */
	VEC(struct transcript_kind) transcripts;
};

struct profiles {
	struct profile *v;
	size_t n, cap;
};

/* A user's profile replaces ours of the same name. Release either way. */
int profiles_load(struct profiles *all, const char *user_dir);
void profiles_release(struct profiles *all);

/* NULL if there is none. */
struct profile *profile_named(const struct profiles *all, const char *name);

/* The kind that a transcript is of, by its name, or else the first; or NULL. */
const struct transcript_kind *profile_transcript(const struct profile *p,
						 const char *path);

#endif
