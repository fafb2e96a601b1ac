/*
 * The chain's pack entries.
 *
 * A pack is skills that arrive and update together. It has one or more
 * *installs*: a clone, a worktree, a plugin, or one source's part of a lock
 * file. An entry gives the whole state of one install, and is appended whenever
 * that changes. It is no field of a version, because an installer may write its
 * record before or after the files, and a remote may change at any time.
 */
#ifndef STORE_PACK_H
#define STORE_PACK_H

#include "agent/store/version.h"

#define ENTRY_PACK "pack"

/* The `installer` of a pack that is known from its repository. */
#define PACK_GIT "git"

/* The record names files that have not come yet: a new skill's, or newer. */
enum pack_awaited { AWAITED_NOTHING, AWAITED_ARRIVAL, AWAITED_UPDATE };

/* Owns its strings. */
struct pack_member {
	char *path; /* in the pack; it pairs the members of two revisions */
	int64_t skill;
	int64_t version; /* that was installed */
	bool guessed;	 /* no hash or commit proves that it was */
	bool altered;	 /* it was seen only with local edits */
	int64_t first;	 /* the skill's first version that was the pack's */
	char *stamp; /* changes when the skill is installed again; or NULL */
	enum pack_awaited awaited;
	/* If `first` took another skill's place: its source, or "" for none. */
	char *replaced;
};

/* One state of one install. Owns its strings. */
struct pack {
	int64_t seq, time; /* of the entry */
	int64_t install;   /* numbered from 1 */
	/* Of the revision, from 1. A later entry may amend the revision. */
	int64_t number;
	char *key;   /* the same for all installs of the pack */
	char *place; /* tells the pack's installs apart */
	char *name;
	char *installer; /* PACK_GIT, or a name in rules/packs.yaml */
	/* Each of these may be NULL: */
	char *record; /* the file that claims all this; NULL for git */
	char *source, *revision, *commit, *folder;
	char *market, *market_source; /* of a plugin */
	/* Of its sources and upstream, from pack_address(), or keyed. */
	struct strings addresses;
	bool worktree; /* a linked one */
	bool gone;     /* uninstalled; it then has no members */
	VEC(struct pack_member) members; /* by path */
	/*
	 * Other skills that it holds: those in a plugin's other version
	 * folders, and those that a repository tracks and a record claims.
	 */
	VEC(int64_t) leftovers;
	int64_t listed; /* the entry that lists the members and leftovers */
};

struct packs {
	struct pack *v;
	size_t n, cap;
};

void pack_release(struct pack *p);
void packs_release(struct packs *list);

/*
 * Fills in seq, time and `listed`, and numbers the install if that is 0.
 * `before` is the install's last state, or NULL. Members that are as in
 * `before` are not listed again.
 */
void pack_append(struct store *s, struct pack *p, const struct pack *before);

/* Would the two have the same members and leftovers, or the same entry? */
bool pack_same_members(const struct pack *a, const struct pack *b);
bool pack_same(const struct pack *a, const struct pack *b);

/* The seq of the newest pack entry, or 0. */
int64_t packs_last_seq(struct store *s);

/* Adds the latest state of every install, oldest install first. */
void packs_latest(struct store *s, struct packs *out);

/*
 * Of the installs in `list` that have this key, the one that stands for the
 * pack: the oldest that is not gone, and not a worktree if there is another.
 */
const struct pack *packs_main(const struct packs *list, const char *key);

/*
 * Adds an install's revisions, oldest first, each as it was last amended. The
 * seq and time are those of its first entry. A commit that changed no skill
 * makes no revision, and nor does uninstalling.
 */
void pack_revisions(struct store *s, int64_t install, struct packs *out);

/*
 * The number of the install's revision that `text` names, or 0: a revision as
 * the installer spells it, a number, or the start of a commit's id.
 */
int64_t pack_revision_named(struct store *s, int64_t install, const char *text);

const struct pack_member *pack_member_at(const struct pack *p,
					 const char *path);
const struct pack_member *pack_member_of(const struct pack *p, int64_t skill);

/* As m->altered, which may have been set before the writer was known. */
bool pack_member_altered(struct store *s, const struct pack_member *m);

/*
 * The version with which another source took the member's place, or 0. Unless
 * `source` is NULL, it is then set to that source, for the caller to free.
 */
int64_t pack_member_ousted(struct store *s, const struct pack_member *m,
			   char **source);

/* Equal files may have different trees, if an upgrade lies between them. */
bool pack_same_files(struct store *s, const struct version *a,
		     const struct version *b);

/*
 * Was the member edited here? `next` is the revision after the member's, or
 * NULL if that is the latest. Gives in `last` the member as it stood before
 * `next` came, which in an old version folder is as it stands now. A removal or
 * a replacement is no edit: `last` is then the version before it. Release
 * `last` either way.
 */
bool pack_member_edited(struct store *s, const struct pack_member *m,
			const struct pack *next, struct version *last);

/* A quick test: might some pack ever have had this key, or address below? */
bool packs_mention(struct store *s, const char *text);

/* The versions of one skill that belong to a pack, local edits included. */
struct tenure {
	int64_t skill, first, last; /* `last` is INT64_MAX while it lasts */
	const struct pack *pack;    /* the last state that listed the skill */
	const struct pack_member *member; /* as last listed; NULL if never */
	const char *replaced;		  /* as in struct pack_member */
	struct tenure *earlier;		  /* of the same skill, or NULL */
};

/* Which pack each version belongs to. Read it once for many questions. */
struct tenures {
	VEC(struct tenure *) all;
	struct table by_skill; /* the newest of each */
	VEC(struct pack *) states;
};

void tenures_get(struct store *s, struct tenures *out);
void tenures_release(struct tenures *t);

/* The pack of a version, or NULL. */
const struct pack *pack_of(const struct tenures *t, int64_t skill,
			   int64_t version);

/*
 * If the version took the place of a skill from another source, returns that
 * source, or "" if the skill belonged to no pack. Otherwise NULL. pack_of()
 * gives the new source.
 */
const char *pack_replaced(const struct tenures *t, int64_t skill,
			  int64_t version);

/* Do two packs have one source, however it is spelled? */
bool packs_share_source(const struct pack *a, const struct pack *b);

/* The source, or else the name. */
const char *pack_origin(const struct pack *p);

#endif
