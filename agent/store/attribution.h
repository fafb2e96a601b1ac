/*
 * The chain's attribution entries, and the indexes over them.
 *
 * For each version, the newest entry counts.
 */
#ifndef STORE_ATTRIBUTION_H
#define STORE_ATTRIBUTION_H

#include "agent/store/chain.h"
#include "scanner/match/origin.h"
#include "scanner/source/action.h"
#include "scanner/tree/tree.h"

/* All NULL for an unknown writer. A ledger may name an actor and no session. */
struct writer {
	char *harness, *session;
	bool recovered; /* from a transcript that is older than the record */
	/*
	 * From the harness's ledger, in its words; else NULL or empty.
	 * skilltrail's own writes have only `action`, which is their
	 * operation's.
	 */
	char *actor, *action;
	char *merged_into;
	struct strings merged_from;
};

/*
 * What a cited version has in common with the citing one, if the lines are the
 * very same. They then keep the origins that they have there.
 */
enum sameness {
	SAME_NONE,
	SAME_FILE,  /* one file, as unrelated skills may share a licence */
	SAME_SKILL, /* the main file */
	SAME_ITEM,  /* the two are copies of one item */
};

/*
 * Has `f` the bytes of `earlier`, and enough for that to tell? It may be NULL.
 */
bool file_is_known(const struct tree_file *f, const struct tree_file *earlier,
		   enum sameness same);

struct cited {
	enum source_kind kind;
	char *locator;
	struct input through; /* the go-between, if its locator is not NULL */
	bool claimed;	      /* only that tool's answer names the source */
	struct writer reader;
	int64_t time;
	char *transcript; /* NULL if the source came by the feed */
	int64_t offset;	  /* of the record that holds the text */
	/*
	 * If the source is an item: its version, and the file's index. An item
	 * that is one file is a SOURCE_FILE, with a path as its locator.
	 */
	int64_t skill, version;
	size_t file;
	enum sameness same;
	/* It stands for a citation of each file that has not changed since. */
	bool all_files;
	/* It was poured into a folder, as by a clone or an installer. */
	bool bulk;
};

#define LINE_UNKNOWN SIZE_MAX

/* Ties `count` lines of a file to one of the cited sources. */
struct citation {
	size_t file, line, count;
	size_t source;
	enum link link;
	enum evidence evidence;
	int score;
	size_t from; /* first line in a source skill, or LINE_UNKNOWN */
	/* Found by searching the whole store, on this many rare phrases. */
	bool hidden;
	size_t rare_phrases;
};

/* The source skill's line that `line` came from, or LINE_UNKNOWN. */
size_t citation_from(const struct citation *c, size_t line);

/* `count` lines of a file. */
struct line_range {
	size_t file, line, count;
};

/* Added lines that the version's own writer did not write. */
struct other_lines {
	struct line_range range;
	size_t writer; /* among `cowriters`, counted from 1; 0 if unknown */
};

/* Owns its strings. A source with no citation was only seen by the writer. */
struct attribution {
	struct writer writer; /* of the version's last write */
	VEC(struct writer) cowriters;
	VEC(struct other_lines) others; /* by file, then line */
	/* The session that had git bring lines, which it did not write. */
	struct writer brought_by;
	/* Which lines those are, if the version also has a writer. */
	VEC(struct line_range) brought;
	VEC(struct cited) sources;
	VEC(struct citation) citations; /* by file, then line */
	int64_t unlisted;		/* sources seen but not listed */
	bool partial;			/* not every line was examined */
	unsigned limits;		/* those met; see base/limit.h */
};

/* Sets the writer's fields in `o`, for the chain and for output alike. */
void writer_encode(json_object *o, const struct writer *w);
void writer_release(struct writer *w);
void cited_release(struct cited *c);
void attribution_release(struct attribution *a);

/* Sets "through" in `o`, to null if there is none. The reverse makes a copy. */
void through_encode(json_object *o, const struct input *through);
struct input through_decode(json_object *o);

/* Did `brought_by` bring this line, which the version added? */
bool attribution_brought(const struct attribution *a, size_t file, size_t line);

/* Who wrote this line, which the version added. Never NULL. */
const struct writer *attribution_line_writer(const struct attribution *a,
					     size_t file, size_t line);

/* Moves the writers, of the version and of its lines, from `from` to `a`. */
void attribution_move_writers(struct attribution *a, struct attribution *from);

/* To and from the body of an entry. */
json_object *attribution_encode(const struct attribution *a);
void attribution_decode(struct attribution *a, json_object *body);

/* Appends and indexes it, unless the version's newest entry says the same. */
void attribution_put(struct store *s, int64_t skill, int64_t version,
		     const struct attribution *a);

/* Without an entry, the writer is unknown and nothing is cited. */
void attribution_get(struct store *s, int64_t skill, int64_t version,
		     struct attribution *a);
void attribution_from_entry(struct attribution *a, const struct entry *e);
int64_t attribution_seq(struct store *s, int64_t skill, int64_t version);
void attribution_writer(struct store *s, int64_t skill, int64_t version,
			struct writer *w);
void attribution_brought_by(struct store *s, int64_t skill, int64_t version,
			    struct writer *w);

struct version_id {
	int64_t skill, version;
};

struct version_ids {
	struct version_id *v;
	size_t n, cap;
};

/*
 * Adds, in order, the versions whose recording or some attribution met a limit.
 * Their newest attribution may have met none.
 */
void versions_with_limits(struct store *s, struct version_ids *out);

/*
 * Adds, newest first, the versions that were recorded by entry `seq` and have
 * been given their first writer since.
 */
void versions_attributed_late(struct store *s, int64_t seq, int64_t limit,
			      struct version_ids *out);

/* The limits that the version's newest attribution met in finding a writer. */
unsigned attribution_writer_limits(struct store *s, int64_t skill,
				   int64_t version);

/* The address of a source. The caller frees it. */
char *cited_address(const struct cited *c);

/* Adds that, its go-between's, and its version's if it is a file and an item.
 */
void cited_addresses(const struct cited *c, struct strings *out);

/*
 * The source index leads from an address to the versions whose attributions
 * name it. It only says where to look: an extra row changes no answer. So rows
 * are never removed, and the index is sound if none is missing.
 */
void source_index_put(struct store *s, int64_t skill, int64_t version,
		      const struct attribution *a);

enum source_index_flag {
	SOURCE_INDEX_BELOW = 1, /* also the addresses below this one */
	SOURCE_INDEX_SEEN = 2,	/* also where it was seen but not cited */
};

/* Adds the versions that name an address, with any tags. Some may repeat. */
void source_index_find(struct store *s, const char *address, unsigned flags,
		       struct version_ids *out);

/* Does any version name this address, or one below it? */
bool source_index_has(struct store *s, const char *address);

/* Does the index have every source of this attribution entry? */
bool source_index_check(struct store *s, const struct entry *e);

#endif
