/*
 * The files of a repository: in its work tree, its index or a commit. They are
 * listed at once, and read on demand. Nothing outside is ever reached.
 */
#ifndef CHECK_CHECKOUT_H
#define CHECK_CHECKOUT_H

#include "scanner/base/table.h"
#include "scanner/git/layout.h"
#include "scanner/git/tips.h"

/* The largest file that is read. */
#define CHECKOUT_FILE_MAX (64 * MIB)

enum checkout_type { CHECKOUT_FILE, CHECKOUT_FOLDER, CHECKOUT_LINK };

struct checkout_file {
	char *path; /* from the top, which has "" */
	const char *name;
	enum checkout_type type;
	struct checkout_file *parent;
	VEC(struct checkout_file *) children;
	bool absent; /* a submodule whose files are not there */
	/* The git folder that has its bytes, or NULL if the disk has them. */
	const char *repository;
	/* On the disk, these are what the index says, if anything. */
	struct git_id id;
	uint32_t size, seconds;
	char *target; /* of a link that has been followed */
	/* Why it could not be read or followed, once that has been tried. */
	char *problem;
	bool used; /* it says what an agent loads, or leads there */
};

struct checkout {
	const char *top;
	struct checkout_file *root;
	VEC(struct checkout_file *) files; /* by path */
	struct table by_path;
	struct strings repositories;
	/* Another one, whose files on the disk may spare a question to git. */
	struct checkout *twin;
	bool incomplete; /* git could not give a file that was asked for */
};

/* Starts with no files. `top` is a real path, and is borrowed. */
void checkout_init(struct checkout *c, const char *top);
void checkout_release(struct checkout *c);

/* Leaves out what git ignores. `l` is NULL for a plain folder. */
void checkout_list_disk(struct checkout *c, const struct git_layout *l);

/* `file` is the index to read, or NULL for the usual one. */
int checkout_list_index(struct checkout *c, const struct git_layout *l,
			const char *file);
int checkout_list_commit(struct checkout *c, const struct git_layout *l,
			 const struct git_id *commit);

/* Both follow no link, and return NULL if nothing is there. */
struct checkout_file *checkout_at(const struct checkout *c, const char *path);
struct checkout_file *checkout_child(const struct checkout *c,
				     const struct checkout_file *folder,
				     struct span name);

/*
 * What a path leads to from a folder, through any links; or NULL. A link that
 * leads out, or a submodule that is absent, gets a problem.
 */
struct checkout_file *checkout_resolve(struct checkout *c,
				       struct checkout_file *folder,
				       const char *path);

/* As checkout_resolve(), for a file that is listed. */
struct checkout_file *checkout_follow(struct checkout *c,
				      struct checkout_file *f);

/* Replaces `out` with its bytes. Returns false, with its problem set. */
bool checkout_read(struct checkout *c, struct checkout_file *f,
		   struct buf *out);

/* Is `f` as the file `old` of a commit was? Either may be NULL. */
bool checkout_same(struct checkout *c, struct checkout_file *f,
		   const struct checkout_file *old);

#endif
