/* The files of one version of a skill. See skilltrail-chain(5). */
#ifndef TREE_TREE_H
#define TREE_TREE_H

#include "scanner/base/buf.h"
#include "scanner/base/digest.h"

enum tree_type {
	TREE_FILE = 'f',
	TREE_LINK = 'l', /* with its target's hash, or zeros if unknown */
	TREE_LINKED_FILE = 's', /* a SKILL.md that is a link, and its content */
	TREE_LARGE = 'h',	/* only its hash is kept */
	TREE_UNREAD = 'x',	/* a FIFO, a device, or not ours to read */
	TREE_CREDENTIAL = 'c',	/* only a keyed hash is kept */
	TREE_MASKED = 'm', /* a credential with commands: its masked text */
};

struct tree_file {
	char *path; /* within the skill */
	char *link;
	enum tree_type type;
	unsigned mode;
	int64_t size;
	struct digest hash;
	/* Only in a tree that was read from the disk: */
	int64_t written; /* when the inode last changed */
	/* Changes whenever the file may have; 0 if it is too new to tell. */
	uint64_t stamp;
	struct digest unkeyed_hash; /* the unkeyed hash; never stored */
	bool ignored_name; /* recorded despite an ignored name or folder */
};

/* A folder that holds some file of the tree. */
struct tree_folder {
	char *path; /* "." for the skill's own */
	unsigned mode;
	bool ignored; /* the tree has only a few of its files */
	/* From the disk only: when its metadata last changed, or 0. */
	int64_t metadata_changed;
};

/* Both lists are sorted by path. A tree of format 1 has no folders. */
struct tree {
	struct tree_file *v;
	size_t n, cap;
	VEC(struct tree_folder) folders;
};

void tree_release(struct tree *t);
/* Appends a copy of `f`. Call tree_sort() before searching. */
void tree_add(struct tree *t, const struct tree_file *f);
void tree_sort(struct tree *t);
const struct tree_file *tree_find(const struct tree *t, const char *path);

/* SKILL.md, or the only file of an item that is one; NULL if it is empty. */
const struct tree_file *tree_main(const struct tree *t);

void tree_add_folder(struct tree *t, const struct tree_folder *folder);
const struct tree_folder *tree_find_folder(const struct tree *t,
					   const char *path);

/* Is the file's content a blob? */
bool tree_has_content(const struct tree_file *f);

/* Is the file a credential, whose secrets are not stored? `f` may be NULL. */
bool tree_is_credential(const struct tree_file *f);

/* Is the file a licence, which says nothing of where its skill came from? */
bool tree_is_licence(const struct tree_file *f);

/* Is the file a link whose target's hash is unknown? */
bool tree_lacks_target(const struct tree_file *f);

/* Either may be NULL, for a file that does not exist. */
bool tree_same_file(const struct tree_file *a, const struct tree_file *b);

/*
 * Steps through the paths of two trees in order, from a zeroed cursor. The
 * side that lacks the path is NULL.
 */
struct tree_pair {
	const struct tree_file *a, *b;
	size_t i, j;
};
bool tree_next_pair(struct tree_pair *at, const struct tree *a,
		    const struct tree *b);

void tree_encode(const struct tree *t, struct buf *out);
struct digest tree_digest(const struct tree *t);
bool tree_decode(struct tree *t, struct span bytes);

#endif
