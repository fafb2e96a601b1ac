/* A profile's `loading.plugins`. See PLUGINS in skilltrail-rules(5). */
#ifndef HARNESS_PLUGIN_RULES_H
#define HARNESS_PLUGIN_RULES_H

#include "scanner/harness/disable_rules.h"
#include "scanner/tree/kind.h"

/* One item of `folders`. It has a path or a setting. */
struct plugin_folder {
	char *path, *setting;
	char *market;
	bool by_default; /* its plugins are on unless they are switched off */
};

/* When a part's usual path is read. */
enum part_default {
	DEFAULT_ALWAYS,
	DEFAULT_UNDECLARED, /* unless the manifest has the key */
	DEFAULT_FALLBACK,   /* unless the key holds a path that is accepted */
};

/* One item of `parts`: where a plugin keeps its items of one kind. */
struct plugin_part {
	enum item_kind kind;
	char *path, *key; /* the usual path, and the key that declares others */
	char *files;	  /* a pattern for the items in such a folder */
	enum part_default usual;
	int64_t depth; /* of skills, or 0 for the harness's own rule */
	bool single;   /* a folder with a SKILL.md is that one skill */
	bool top;      /* so is a plugin that has no other */
	bool loose;    /* a NAME.md in the folder is a skill */
	bool offered;  /* commands are offered as skills */
};

struct plugin_parts {
	struct plugin_part *v;
	size_t n, cap;
};

/* The types that a manifest's field may have, as bits. */
enum field_type {
	FIELD_NULL,
	FIELD_FLAG,
	FIELD_TEXT,
	FIELD_LIST,
	FIELD_MAP,
	FIELD_PATHS,	/* one or a list, each starting with "./" */
	FIELD_MARKDOWN, /* the same, each ending in ".md" */
	FIELD_JSON,	/* the same, each ending in ".json" */
	FIELD_MAPS,	/* a list of maps, and of paths */
	FIELD_SOURCES,	/* a map of maps, whose `source` if any is a path */
	FIELD_TYPES
};

struct manifest_field {
	char *key;
	unsigned types;		/* that it may have; 0 for any */
	struct strings invalid; /* patterns for text that it may not hold */
};

struct manifest_fields {
	struct manifest_field *v;
	size_t n, cap;
};

/* What a manifest in JSON may have beyond the standard. */
enum manifest_syntax { SYNTAX_STRICT, SYNTAX_NO_BOM, SYNTAX_LAX };

/* One item of `manifests`. */
struct manifest_form {
	struct strings files;
	char *when;	   /* a key that the file must have */
	struct strings is; /* patterns for that key's value */
	char *name;	   /* the key of the plugin's name, or NULL */
	enum manifest_syntax syntax;
	struct strings required;
	struct manifest_fields fields;
	bool contained; /* a link may not lead out of such a plugin */
	struct plugin_parts parts; /* if any, in place of the others */
};

/* Which declared paths are accepted. */
enum declared_paths {
	PATHS_INSIDE, /* those that stay in the plugin */
	PATHS_PLAIN,  /* "./NAME", without ".." */
	PATHS_GLOB,   /* any, with wildcards and filters */
};

struct market_rules {
	char *known;	/* the file of those that have been added */
	char *declared; /* a key in the settings */
	char *cache;	/* the folder above MARKET/PLUGIN/VERSION */
	struct strings files, required;
	struct manifest_fields fields; /* of an entry, beside a manifest's */
	bool contained;		       /* a link may not lead out of a plugin */
};

struct package_rules {
	char *key;
	struct strings global; /* where npm may keep the user's packages */
};

struct plugin_rules {
	VEC(struct plugin_folder) folders;
	char *index, *link, *trusted_in;
	struct market_rules markets;
	struct package_rules packages;
	bool semver;	 /* the order of version folders */
	char *preferred; /* a version folder that beats the newest */
	VEC(struct manifest_form) manifests;
	bool needs_manifest;
	char *enabled, *switches, *dependencies;
	struct disable_rules off;
	struct plugin_parts parts;
	enum declared_paths paths;
	bool prefix, bare, inherit, plain_names, unlisted;
	struct strings listed_by;
};

/* `map` may be NULL. Release the result either way. */
int plugin_rules_read(struct plugin_rules *rules, const struct yaml *map);
void plugin_rules_release(struct plugin_rules *rules);

#endif
