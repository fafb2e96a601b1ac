/* The source whose descendants are wanted, as a person names it. */
#ifndef LINEAGE_SOURCE_SPEC_H
#define LINEAGE_SOURCE_SPEC_H

#include "agent/config/settings.h"
#include "agent/store/source_index.h"
#include "scanner/tree/linemap.h"

enum source_spec_kind {
	SOURCE_SPEC_URL,
	SOURCE_SPEC_HOST,
	SOURCE_SPEC_FILE, /* or a folder */
	SOURCE_SPEC_SKILL,
	SOURCE_SPEC_TOOL,
	SOURCE_SPEC_TEXT, /* known by its content alone */
	SOURCE_SPEC_KINDS
};

const char *source_spec_kind_name(enum source_spec_kind kind);

/* A line that a search found to match, where no attribution need say so. */
struct sighted {
	int64_t skill;
	struct line_id at; /* where it was written */
	enum link link;
	int score;
};

/* Owns its strings, which are all fit to store under the privacy setting. */
struct source_spec {
	enum source_spec_kind kind;
	char *label;
	struct strings addresses; /* plain and keyed; a folder's skills too */
	bool below;		  /* and all that start with one of them */
	/* For a skill: which, and a version or 0, and a file or NULL. */
	int64_t skill, version;
	char *file;
	VEC(struct sighted) sighted;
};

/*
 * Takes a URL, a host, a file or folder, a tool's name, or a skill with or
 * without @N. Paths are from `cwd`. Fails as select_version() does.
 * Release the suspect either way.
 */
int source_spec_parse(struct source_spec *s, struct store *store,
		      const struct settings *settings, const char *cwd,
		      const char *text, struct buf *why);
void source_spec_release(struct source_spec *s);

/* As an object for a chain entry. Decoding is false if it is not one. */
json_object *source_spec_encode(const struct source_spec *s);
bool source_spec_decode(struct source_spec *s, json_object *o);

/* Is a source at this address the suspect, or a part of it? */
bool source_spec_has(const struct source_spec *s, const char *address);

/* Is all of that skill the suspect, or in the folder that is? */
bool source_spec_has_skill(const struct source_spec *s, int64_t skill);

/* NULL, or why some of the record cannot be searched for it. */
const char *source_spec_blind_spot(const struct source_spec *s,
				   struct store *store);

#endif
