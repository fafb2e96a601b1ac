/* The hash chain. skilltrail-chain(5) gives its bytes. */
#ifndef STORE_CHAIN_H
#define STORE_CHAIN_H

#include "agent/store/store.h"
#include "scanner/base/digest.h"
#include "scanner/base/json.h"

#define ENTRY_ACKNOWLEDGEMENT "acknowledgement"
#define ENTRY_REPLAY "replay"
#define ENTRY_VERSION "version"
#define ENTRY_ATTRIBUTION "attribution"
#define ENTRY_GAP "gap"
#define ENTRY_KEY "key"
#define ENTRY_SIGNER "signer"
#define ENTRY_FORGET "forget"

/* A field that does not apply to the type is 0 or empty. */
struct entry {
	int64_t seq, time;
	struct span type;
	int64_t skill, version;
	struct span name, path;
	struct span body; /* a JSON object */
	struct digest prev, hash;
	struct span salt;     /* empty in format 1, or if rewritten */
	struct span original; /* empty unless rewritten; see entry_hash.h */
};

struct head {
	int64_t seq; /* 0 in an empty chain */
	struct digest hash;
};

struct head chain_head(struct store *s);

/* A chain's id is the hash of its first entry. False if there is none. */
bool chain_id(struct store *s, struct digest *id);

/* The last entry of format 1, or 0. It reads every later entry. */
int64_t chain_last_unsalted(struct store *s);

/* Opens a reader just for this. Returns -1 if the store cannot be read. */
int64_t chain_length(const char *state_dir);

/* The last entry made by `time`, or 0. It takes the clock to run forwards. */
int64_t chain_seq_at(struct store *s, int64_t time);

/* Has any entry before the head been lost? */
bool chain_has_holes(struct store *s);

/* Is the entry well formed, with the hash that its fields give? */
bool entry_is_intact(const struct entry *e);

/* The entry as a line of `export`, from which its hash can be made again. */
json_object *chain_export(const struct entry *e);

/* The same, with nothing but its place in the chain and its hashes. */
json_object *chain_export_digest(const struct entry *e);

/* Fills in seq, time, prev and hash. */
void chain_append(struct store *s, struct entry *e);

/* Appends an entry with no name or path. Takes over `body`; returns seq. */
int64_t chain_add(struct store *s, const char *type, int64_t skill,
		  int64_t version, json_object *body);

/* The entry is borrowed. Return false to stop. */
typedef bool entry_fn(void *context, const struct entry *e);

/* The entries after `seq`, oldest first. */
void chain_each(struct store *s, int64_t seq, entry_fn *fn, void *context);

/* The entries of one type, skill and version, from `seq` on, oldest first. */
void chain_each_from(struct store *s, const char *type, int64_t skill,
		     int64_t version, int64_t seq, entry_fn *fn, void *context);

/* The entries of a type that belongs to no skill, newest first. */
void chain_each_newest(struct store *s, const char *type, entry_fn *fn,
		       void *context);

/* The seq of the newest entry of a type that belongs to no skill, or 0. */
int64_t chain_last(struct store *s, const char *type);
int64_t chain_count(struct store *s, const char *type);

/*
 * For agent/store: calls `fn` on the entries that an SQL clause selects. `...`
 * is the clause and its values, as for sql_query().
 */
#define chain_select(s, fn, context, ...) \
	chain_rows(s, sql_query(s, ENTRY_SELECT __VA_ARGS__), fn, context)
#define ENTRY_SELECT                                                       \
	"SELECT seq, time, type, skill, version, name, path, body, prev, " \
	"hash, salt, original FROM entry "
struct sqlite3_stmt;
void chain_rows(struct store *s, struct sqlite3_stmt *q, entry_fn *fn,
		void *context);

#endif
