/* The roots that a profile names, which may depend on a harness's settings. */
#ifndef HARNESS_ROOT_RULES_H
#define HARNESS_ROOT_RULES_H

#include "scanner/base/yaml.h"

#define PATH_RULE_KEYS "path setting in from replaces tilde"

/* A path, or the paths that a setting holds. */
struct path_rule {
	char *path;    /* a pattern; with `setting`, below each, or NULL */
	char *setting; /* a dotted key, or NULL */
	char *group;   /* of the only settings files that count, or NULL */
	bool from_cwd; /* a relative value starts there, not beside its file */
	bool replaces; /* only the last file that has the key counts */
	bool tilde;    /* a value's leading ~ is the home directory */
};

/* Reads a path, or a map with PATH_RULE_KEYS. Release the result either way. */
int path_rule_read(struct path_rule *rule, const struct yaml *node);
void path_rule_release(struct path_rule *rule);

/* A profile's `homes`: state folders that can stand in for the usual one. */
struct home_rules {
	char *variable;	 /* that the profile's paths start from; NULL if none */
	char *others;	 /* a pattern that ends in '*' */
	char *active;	 /* a variable that gives what the '*' stands for */
	char *active_in; /* or a file that does */
};

struct workspace_rule {
	struct path_rule where;
	bool default_only; /* it holds for the default agent alone */
};

/* A profile's `agents`, each of which has a workspace for its project. */
struct agent_rules {
	struct strings listed_in; /* keys in the settings */
	char *implicit;		  /* the agent's id, if none is listed */
	char *marker;		  /* a file by which a repository is one */
	/* the first that is set counts */
	/* The first that gives a path counts. */
	VEC(struct workspace_rule) workspaces;
};

/* `map` may be NULL. Release the results either way. */
int home_rules_read(struct home_rules *rules, const struct yaml *map);
void home_rules_release(struct home_rules *rules);
int agent_rules_read(struct agent_rules *rules, const struct yaml *map);
void agent_rules_release(struct agent_rules *rules);

#endif
