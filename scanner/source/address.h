/*
 * An address names a source in one way, however its locator was spelled. It is
 * a path from the general to the particular, so that a host or a folder is the
 * start of the addresses within it:
 *
 *	web/example/docs/:/guide/?page=2
 *	file/home/dev/notes.md
 *	skill/12/3
 *	tool/git
 *
 * Pages whose URLs differ only in redacted values are told apart by a last part
 * of *tags*: "&", the key's id, and a keyed hash of each value. The part is "&"
 * alone if there were such values and they are not known.
 *
 *	web/example/desk/:/view/&3f0c-9d41c07e55b2
 *
 * Addresses are stored; see skilltrail-chain(5).
 */
#ifndef SOURCE_ADDRESS_H
#define SOURCE_ADDRESS_H

#include "scanner/base/digest.h"
#include "scanner/source/action.h"

#define ADDRESS_SKILL "skill/"
#define ADDRESS_KEYED "keyed:"
#define ADDRESS_FORGOTTEN "forgotten:"
#define ADDRESS_TAGS "/&"

/* The caller frees each `char *` here. A keyed locator is its own address. */
char *address_of(enum source_kind kind, const char *locator);

/*
 * A URL as it may be stored: redacted, with its tags as the fragment. `tokens`
 * is as for url_removed_values(). With a NULL key, no tags are added.
 */
char *address_tag_url(const struct digest *key, const char *url, bool tokens);

/* An address without its tags. */
struct span address_page(const char *address);

/*
 * The same, in lower case if it is a URL's. Forges ignore the case of a
 * repository's name, so `forget` has to.
 */
char *address_folded(const char *address);

/* An address as indexes have it: tags that are not known are left off. */
struct span address_indexed(const char *address);

/*
 * Could a source at `address` be the one that the address `named` stands for?
 * It must be the same page and have each tag of `named`, unless the tags cannot
 * be compared.
 */
bool address_covers(const char *named, const char *address);

/* A recorded skill's address. Version 0 gives the prefix of all versions. */
char *address_of_skill(int64_t skill, int64_t version);

/*
 * Makes a keyed address: each part but the first and the tags is replaced by a
 * keyed hash of the address up to and including that part.
 */
char *address_hide(const struct digest *key, const char *address);

/*
 * The locator that stands for one that `forget` erased: its keyed address, with
 * another prefix.
 */
char *address_forget(const struct digest *key, const char *address);

#endif
