/* Which commits brought a folder's files, and which wrote a file's lines. */
#ifndef GIT_HISTORY_H
#define GIT_HISTORY_H

#include "scanner/base/json.h"
#include "scanner/git/layout.h"

/*
 * Both calls answer with *commits*, which are objects with these fields:
 *
 *	commit	the id
 *	author	"Name <mail>"
 *	time	the author's date
 *	exact	false if older history could not be read, or took too long:
 *		the commit has the content, but an earlier one may have made it
 */

enum git_file_change {
	GIT_FILE_WRITTEN,
	GIT_FILE_REMOVED,
	GIT_FILE_MADE_EXECUTABLE, /* and is otherwise the same */
	GIT_FILE_MADE_PLAIN,
};

/*
 * Adds a change to `changes`, an array, and returns it. `folder` is within the
 * work tree, and changed at `time`. With `whole`, the commit that is wanted is
 * the last to change the folder; else the last to change one of the files.
 */
json_object *git_change_add(json_object *changes, const char *folder,
			    int64_t time, bool whole);

/*
 * Adds a file, by its path in the folder. `content` is what it has now, or had
 * if it was removed. A file that a commit lacks is taken for an untracked one
 * and passed over, unless it is `required`.
 */
void git_change_add_file(json_object *change, const char *path,
			 enum git_file_change how, struct span content,
			 bool required);

/*
 * Returns an array, for the caller to free, with a commit or null for each
 * change. It is NULL if the repository cannot be read.
 */
json_object *git_find_commits(const struct git_layout *l, json_object *changes);

struct git_blame_result {
	json_object *commits;
	/*
	 * For each line, one of `commits`, or NULL if no commit has the line.
	 */
	VEC(json_object *) lines;
};

/*
 * Blames `content`, which is a state of the file at `path` in the work tree. It
 * starts from the first of `starts`, each an id or "HEAD", that has just that
 * content, or else from the first that has the file. Returns false, with `out`
 * zeroed, if the repository cannot be read or has none of `starts`.
 */
bool git_blame_lines(const struct git_layout *l, const struct strings *starts,
		     const char *path, struct span content,
		     struct git_blame_result *out);
void git_blame_release(struct git_blame_result *b);

#endif
