/* A profile's `loading`: how its harness decides what to offer the model. */
#ifndef HARNESS_LOADING_H
#define HARNESS_LOADING_H

#include "scanner/harness/disable_rules.h"
#include "scanner/harness/file_rules.h"
#include "scanner/harness/plugin_rules.h"
#include "scanner/harness/root_rules.h"
#include "scanner/harness/settings_rules.h"
#include "scanner/harness/trust_rules.h"
#include "scanner/tree/frontmatter.h"

/* What becomes of a NAME.md that lies in a root. */
enum flat { FLAT_IGNORED, FLAT_UNLISTED, FLAT_LISTED, FLAT_COMMAND };

/* Which of two skills with one name loads. */
enum duplicates { DUPLICATES_FIRST, DUPLICATES_NEITHER, DUPLICATES_VARY };

/* Which links a harness follows. */
enum follow {
	FOLLOW_NONE,
	FOLLOW_ALL,
	FOLLOW_INSIDE, /* to a folder in the root, or a file in the skill */
};

/* The rules that may differ from one root to the next. */
struct layout {
	int64_t min_depth, max_depth;
	enum search search;
	enum flat flat;
	enum follow linked_folder, linked_file;
	bool hidden, nested, gitignore, any_case;
	/* These two belong to the load_root, and are borrowed by its copies. */
	char *group;	     /* a name for `disable` rules to use, or NULL */
	struct strings skip; /* folders, in any case, beside the profile's */
};

struct load_root {
	struct path_rule where; /* a relative path is a project's */
	struct strings off_by;	/* variables that turn it off */
	struct layout layout;
};

/* How a harness decides which skills to offer. See skilltrail-rules(5). */
struct loading {
	bool known; /* if not, the roots are recorded and nothing is judged */
	VEC(struct load_root) roots; /* the first wins */
	struct load_root more_roots; /* comes last, if it has a setting */
	struct layout layout;
	struct strings skip, skip_in_skill, ignore_files, bad_names;
	bool by_folder; /* the name is the folder's, not the declared one */
	bool alias;	/* the folder's and the declared name both work */
	char *replace;	/* characters of a name that become '-' */
	int64_t max_name, max_size, budget, max_description;
	int64_t description_limit; /* a longer one stops it from loading */
	struct dialect dialect;
	unsigned fatal, disregard; /* a bit for each enum frontmatter_fault */
	enum duplicates duplicates;
	bool project_overrides;
	bool last_wins;	       /* within a root, and among a setting's roots */
	bool user_only_yields; /* such a skill leaves its name to the next */
	struct strings bundled;
	struct strings built_in; /* other names that are never missing */
	struct settings_rules settings;
	struct disable_rules off;
	struct trust_rules trust;
	struct home_rules homes;
	struct agent_rules agents;
	struct path_rule link_targets; /* allowed despite FOLLOW_INSIDE */
	struct plugin_rules plugins;
	struct file_rules files;
};

/* `map` may be NULL. Release the result either way. */
int loading_read(struct loading *l, const struct yaml *map);
void loading_release(struct loading *l);

/* Adds a root that has the default layout, after the others. */
void loading_add_root(struct loading *l, const char *path);

#endif
