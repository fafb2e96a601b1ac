/*
 * Where a pack comes from: a URL, or an absolute path. The caller frees each
 * result.
 */
#ifndef PACK_SOURCE_H
#define PACK_SOURCE_H

/*
 * The source that a record or a person means by a URL, by git's HOST:PATH, by
 * HOST/PATH or by OWNER/NAME on GitHub. It has no credentials. NULL for a path
 * or a bare word.
 */
char *pack_source_url(const char *text);

/*
 * As git_remote_key(), but a page that shows a branch or a folder of a
 * repository stands for the repository.
 */
char *pack_source_key(const char *source);

/* The address of that key; see scanner/source/address.h. */
char *pack_address(const char *source);

#endif
