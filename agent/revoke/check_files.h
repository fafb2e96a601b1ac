/* The part of a check that judges whole files, which no line speaks for. */
#ifndef REVOKE_CHECK_FILES_H
#define REVOKE_CHECK_FILES_H

#include "agent/revoke/check.h"

/*
 * Is this a file without lines, such as a program, an image or a link, that the
 * revocation names? It has no lineage to show that.
 */
bool check_is_named_file(struct revoke_check *c,
			 const struct version_view *view, size_t file);

/* Does `--containing` match the file as a whole, and not by its lines? */
bool check_contains_whole_file(struct revoke_check *c,
			       const struct version_view *view, size_t file);

/* The version since which `v` has had this file as it is. */
int64_t check_file_arrival(struct revoke_check *c, const struct version *v,
			   const struct tree_file *f);

/* The last version to bring in a copy of a revoked file or tree, or 0. */
int64_t check_file_copies(struct revoke_check *c, const struct version *v,
			  const struct tree *tree);

#endif
