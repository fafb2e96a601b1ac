/*
 * libgit2, as the reader calls it: git.commit_lookup() is git_commit_lookup().
 *
 * Linking it would cost every command 4 ms and 16 more shared objects, among
 * them network code. The list below holds no function that writes or fetches.
 */
#ifndef GIT_LIBRARY_H
#define GIT_LIBRARY_H

#include <git2.h>

#include "scanner/base/base.h"

/* clang-format off */
#define LIBRARY_FUNCTIONS(X) \
	X(blob_free) X(blob_lookup) X(blob_rawcontent) X(blob_rawsize) \
	X(branch_upstream_name) X(buf_dispose) X(commit_author) X(commit_free) \
	X(commit_lookup) X(commit_parent_id) X(commit_parentcount) \
	X(commit_raw_header) X(commit_time) X(commit_tree_id) \
	X(config_foreach) X(config_free) X(config_open_ondisk) \
	X(config_parse_bool) X(diff_buffers) X(diff_find_similar) X(diff_free) \
	X(diff_get_delta) X(diff_num_deltas) X(diff_tree_to_tree) \
	X(libgit2_init) X(libgit2_opts) X(merge_base) X(object_free) \
	X(object_id) X(object_peel) X(odb_exists) X(odb_free) \
	X(odb_read_header) X(oid_fromstrp) X(oid_tostr_s) X(reference_foreach) \
	X(reference_free) X(reference_has_log) X(reference_name) \
	X(reference_name_to_id) X(reference_target) X(reflog_entry_byindex) \
	X(reflog_entry_committer) X(reflog_entry_id_new) \
	X(reflog_entry_id_old) X(reflog_entry_message) X(reflog_entrycount) \
	X(reflog_free) X(reflog_read) X(repository_config) X(repository_free) \
	X(repository_odb) X(repository_open_ext) X(revparse_single) \
	X(tree_entry_byindex) \
	X(tree_entry_byname) X(tree_entry_filemode) X(tree_entry_id) \
	X(tree_entry_name) X(tree_entrycount) X(tree_free) X(tree_lookup)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define LIBRARY_MEMBER(name) __typeof__(git_##name) *name;

extern struct library {
	LIBRARY_FUNCTIONS(LIBRARY_MEMBER)
} git;

/* Returns NULL, or a constant that says why the library cannot be used. */
const char *library_load(void);

#endif
