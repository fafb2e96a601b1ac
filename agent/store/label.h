/*
 * How output names a skill. Copies, and unrelated skills too, may have one
 * name, and a reader then needs the path to tell them apart.
 */
#ifndef STORE_LABEL_H
#define STORE_LABEL_H

#include "agent/store/pack.h"

/* Has more than one skill had this name? */
bool name_is_shared(struct store *s, const char *name);

/*
 * Adds " (PATH)", with ~ for the home, if the name is shared. An item that is
 * one file always gets its path, since its name says so little.
 */
void label_path(struct buf *out, struct store *s, const char *name,
		const char *path);

/* As label_path(), for a skill's number. Adds nothing for 0 or a file. */
void label_path_of(struct buf *out, struct store *s, int64_t skill);

/* Each adds "NAME" or "NAME@N", and then what label_path() adds. */
void label_name(struct buf *out, struct store *s, const char *name,
		const char *path);
void label_version(struct buf *out, struct store *s, const struct version *v);

/* As the installer spells it, but a commit's id is shortened. May be empty. */
struct span revision_id(const struct pack *revision);

/* Adds a pack's "NAME@N (REVISION)". */
void label_revision(struct buf *out, const struct pack *revision);

/* Adds a source's locator, and for a skill what label_path() adds. */
void label_source(struct buf *out, struct store *s, const struct cited *source);

/* Adds " via" and the source's go-between, if it has one. */
void label_through(struct buf *out, const struct input *through);

/* For output about a source that is an item: sets "path" and "item_kind". */
void describe_source_path(json_object *o, struct store *s, int64_t skill);

/* Skills are counted apart from the items that are single files. */
struct item_count {
	int64_t skills, others;
};

void item_count_add(struct item_count *count, enum item_kind kind);

/* Adds "2 skills", "1 file", or "2 skills and 1 other file". */
void label_count(struct buf *out, struct item_count count);

/* Adds text as a word of a command, in quotes unless it is plain. */
void label_word(struct buf *out, const char *text);

/* Adds a shell word that selects the skill: its name, or else its path. */
void label_operand(struct buf *out, struct store *s, const char *name,
		   const char *path);

/*
 * A name or a path is untrusted text, which must not reach a model as
 * instructions. Is this one short, and made of harmless characters?
 */
bool name_is_plain(const char *name);
bool path_is_plain(const char *path);

#endif
