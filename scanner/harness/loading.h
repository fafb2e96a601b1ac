/* A profile's `loading`: how its harness decides what to offer the model. */
#ifndef HARNESS_LOADING_H
#define HARNESS_LOADING_H

#include "scanner/harness/file_rules.h"
#include "scanner/harness/plugin_rules.h"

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
	struct plugin_rules plugins;
	struct file_rules files;
};

/* `map` may be NULL. Release the result either way. */
int loading_read(struct loading *l, const struct yaml *map);
void loading_release(struct loading *l);

/* Adds a root that has the default layout, after the others. */
void loading_add_root(struct loading *l, const char *path);

#endif
