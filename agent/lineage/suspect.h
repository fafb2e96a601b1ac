/* The source whose descendants are wanted, as a person names it. */
#ifndef LINEAGE_SUSPECT_H
#define LINEAGE_SUSPECT_H

#include "agent/config/settings.h"
#include "agent/store/mention.h"
#include "scanner/attribute/linemap.h"

enum suspect_kind {
	SUSPECT_URL,
	SUSPECT_HOST,
	SUSPECT_FILE, /* or a folder */
	SUSPECT_SKILL,
	SUSPECT_TOOL,
	SUSPECT_TEXT, /* known by its content alone */
	SUSPECT_KINDS
};

const char *suspect_kind_name(enum suspect_kind kind);

/* A line that a search found to match, where no attribution need say so. */
struct sighted {
	int64_t skill;
	struct line_id at; /* where it was written */
	enum link link;
	int score;
};

/* Owns its strings, which are all fit to store under the privacy setting. */
struct suspect {
	enum suspect_kind kind;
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
int suspect_parse(struct suspect *s, struct store *store,
		  const struct settings *settings, const char *cwd,
		  const char *text, struct buf *why);
void suspect_release(struct suspect *s);

/* As an object for a chain entry. Decoding is false if it is not one. */
json_object *suspect_encode(const struct suspect *s);
bool suspect_decode(struct suspect *s, json_object *o);

/* Is a source at this address the suspect, or a part of it? */
bool suspect_has(const struct suspect *s, const char *address);

/* Is all of that skill the suspect, or in the folder that is? */
bool suspect_has_skill(const struct suspect *s, int64_t skill);

/* NULL, or why some of the record cannot be searched for it. */
const char *suspect_blind_spot(const struct suspect *s, struct store *store);

#endif
