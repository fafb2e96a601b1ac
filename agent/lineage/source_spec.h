/* The source whose descendants are wanted, as a person names it. */
#ifndef LINEAGE_SOURCE_SPEC_H
#define LINEAGE_SOURCE_SPEC_H

#include "agent/config/settings.h"
#include "agent/lineage/containing.h"
#include "agent/lineage/parts.h"
#include "agent/store/stored_text.h"
#include "scanner/tree/linemap.h"

enum source_spec_kind {
	SOURCE_SPEC_URL,
	SOURCE_SPEC_HOST,
	SOURCE_SPEC_FILE, /* or a folder */
	SOURCE_SPEC_SKILL,
	SOURCE_SPEC_TOOL,
	SOURCE_SPEC_PACK,
	SOURCE_SPEC_CONTAINING,
	SOURCE_SPEC_TEXT, /* known by its content alone */
	SOURCE_SPEC_KINDS
};

const char *source_spec_kind_name(enum source_spec_kind kind);

/* A line that a search matched, whether or not an attribution cites it. */
struct matched_line {
	int64_t skill;
	struct line_id at; /* where the line was first written */
	enum link link;
	int score;
};

/* Owns its strings, all of which the privacy setting allows to be stored. */
struct source_spec {
	enum source_spec_kind kind;
	char *label;
	struct strings addresses; /* plain and keyed; a folder's skills too */
	bool below;		  /* it also stands for addresses under those */
	/* For a skill: its number, a version or 0, and a file or NULL. */
	int64_t skill, version;
	char *file;
	int64_t item; /* for a file: its number, if it is an item; not stored */
	bool copies;  /* it also stands for the skill's other copies */
	/*
	 * It stands for each pack whose source is at one of `addresses`, and
	 * for these: a pack's key or its address, or the address of a skill.
	 */
	struct strings packs;
	struct source_parts parts; /* see source_spec_load() */
	VEC(struct matched_line) matches;
	struct containing containing; /* for that kind */
};

/*
 * Parses a URL, a host, a file or folder, a tool's name, a pack, or a skill
 * with or without @N. Paths are relative to `cwd`. Release `s` even on failure.
 * It is in source_parse.c.
 */
int source_spec_parse(struct source_spec *s, struct store *store,
		      const struct settings *settings, const char *cwd,
		      const char *text);
void source_spec_release(struct source_spec *s);

/* Makes the source of `--containing`. Release `s` even on failure. */
int source_spec_containing(struct source_spec *s,
			   const struct settings *settings, const char *text,
			   bool any_case);

/* The form in a chain entry. Decoding is false if the kind is unknown. */
json_object *source_spec_encode(const struct source_spec *s);
bool source_spec_decode(struct source_spec *s, json_object *o);

/* After decoding: looks up the parts, as they are now, and any text. */
void source_spec_load(struct source_spec *s, struct store *store);

/* Does the spec cover the source at this address? */
bool source_spec_has(const struct source_spec *s, const char *address);

/* The same, by any of a cited source's addresses. */
bool source_spec_has_cited(const struct source_spec *s, const struct cited *c);

/* The same of a stored source, by its own address or its go-between's. */
bool source_spec_has_row(const struct source_spec *s,
			 const struct stored_text_row *row);

/* The kind for output, where a version of a single file is no skill. */
enum source_spec_kind source_spec_shown_kind(const struct source_spec *s,
					     struct store *store);

/* Does the struct source_spec stand for this pack? */
bool source_spec_has_pack(const void *spec, const struct pack *pack);

/* Does the spec cover all of this skill, by name, folder or pack? */
bool source_spec_has_skill(const struct source_spec *s, int64_t skill);

/* The same of one version: a pack may have had the skill for only a time. */
bool source_spec_has_version(const struct source_spec *s, int64_t skill,
			     int64_t version);

/* NULL, or why a part of the record cannot be searched for the source. */
const char *source_spec_blind_cause(const struct source_spec *s,
				    struct store *store);

#endif
