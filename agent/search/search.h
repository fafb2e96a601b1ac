/*
 * Which stored texts hold these phrases? A search asks the phrase index about
 * the fingerprints that it has, and reads each of the others once, however many
 * phrases there are. Both ways give the same answers, in the same order.
 */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "agent/store/stored_text.h"

/* All zeros is empty. */
struct phrase_search {
	VEC(uint64_t) phrases; /* as from words_grams(); 0 is in no text */
	/* The numbers of the phrases that the current text holds, ascending. */
	VEC(size_t) matched;

	/* The phrases that are not 0, packed for fingerprint_probe(). */
	VEC(size_t) numbers;
	VEC(uint64_t) packed;
	uint8_t *hits;
	bool stale; /* they must be packed again */
};

void search_release(struct phrase_search *s);

/* Phrases are numbered from 0, in the order in which they are added. */
void search_add(struct phrase_search *s, uint64_t phrase);

/* Stops looking for a phrase, from the next fingerprint on. */
void search_drop(struct phrase_search *s, size_t number);

/* Fills in `matched` from one fingerprint, and says whether it holds any. */
bool search_fingerprint(struct phrase_search *s, struct span fingerprint);

struct search_scope {
	struct store *store;
	int64_t sources_until; /* what sessions read by this time; 0 for none */
	int64_t files_until; /* what versions added by this time; 0 for none */
	/* Is the text worth reading? It may not be asked about every one. */
	bool (*wants)(void *context, const struct stored_text_row *row);
	void *context; /* also for the search_fn */
};

/*
 * Is given a text, whose phrases are in `matched`. It borrows both. A search
 * for phrases may not have read the fingerprint, which is then empty.
 */
typedef void search_fn(void *context, const struct stored_text *text,
		       struct span fingerprint);

/*
 * Calls `fn` for each text in the scope that holds any of the phrases, or for
 * every one if `s` is NULL. The order is that of agent/store/stored_text.h.
 */
void search_texts(struct phrase_search *s, const struct search_scope *scope,
		  search_fn *fn);

/*
 * As search_texts(), for every fingerprint from a session, those of tool calls
 * too. Only `fingerprint` is set in each text.
 */
void search_sessions(struct phrase_search *s, struct store *store,
		     search_fn *fn, void *context);

#endif
