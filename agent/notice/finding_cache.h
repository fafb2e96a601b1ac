/*
 * The findings of each item, kept so that the notice need not judge.
 *
 * They are derived data, in one file beside the database. It has only the items
 * that have findings or await judging, and names the last entry that it has
 * taken in. Later entries, other rules or another program make items wait.
 *
 * The file has no text of an item and no locator, so `forget` has nothing to
 * erase in it. Acknowledgements are left to its reader.
 */
#ifndef NOTICE_FINDING_CACHE_H
#define NOTICE_FINDING_CACHE_H

#include "agent/notice/scope.h"
#include "agent/store/pack.h"
#include "agent/store/subject.h"

struct cached_item {
	/* For a plugin's hooks and scripts, its install's number negated. */
	int64_t skill;
	/* From judge_item() in judging.c; NULL if there is nothing to tell. */
	json_object *result;
	bool waiting; /* the result may be out of date */
	/* If it waits: */
	int64_t from;	/* the first version in doubt: 0 for all, or NEVER */
	int64_t fresh;	/* the first version that is new to it, or 0 */
	int64_t since;	/* the entry that made it wait, or 0 */
	int64_t deaths; /* of workers that were judging it */
};

struct finding_cache {
	struct digest_text key; /* of the program and the user's rules */
	bool rekeyed;		/* the file had another key, or is missing */
	char *fault;		/* why the rules cannot be used, or NULL */
	struct head head;
	VEC(struct cached_item) items;
	struct map index;   /* from a skill to its place in `items`, plus 1 */
	struct packs packs; /* read when first needed */
	bool packs_read;
};

/*
 * Reads the file, and takes in the entries that it lacks. Unless `to_save`, it
 * leaves out the items that only copied lines from one that waits.
 */
void finding_cache_read(struct finding_cache *fc,
			const struct settings *settings, struct store *s,
			bool to_save);
void finding_cache_release(struct finding_cache *fc);

/* For the holder of the lock in judging.c. */
int finding_cache_save(const struct finding_cache *fc,
		       const struct settings *settings);

/* NULL if the item is judged and has nothing to tell. */
struct cached_item *finding_cache_get(const struct finding_cache *fc,
				      int64_t skill);

/*
 * Gives the item's latest version, which for a plugin has only the number, the
 * name and the paths. False if it has gone. Release `v` either way.
 */
bool finding_cache_version(struct finding_cache *fc, struct store *s,
			   int64_t skill, struct version *v);

/* As scope_has(), for such a version. */
bool finding_cache_loads(struct finding_cache *fc, struct store *s,
			 struct load_scope *scope, const struct version *v);

/* The plugin that a negative number stands for; NULL if it has gone. */
const struct pack *finding_cache_plugin(struct finding_cache *fc,
					struct store *s, int64_t skill);

/* Notes in a plugin's result the state of those paths that are in `folder`. */
void finding_cache_stamp(json_object *result, const char *folder,
			 const struct strings *paths);

/* Is there work for entries up to `seq` that no review holds up? */
bool finding_cache_has_work(const struct finding_cache *fc, struct store *s,
			    int64_t seq);

#endif
