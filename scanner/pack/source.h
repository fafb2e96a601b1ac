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
 * As git_remote_key(), but a URL of a branch, a folder, a file or an archive of
 * a repository stands for the repository. Its other pages, such as issues, do
 * not.
 */
char *pack_source_key(const char *source);

/* A source from pack_source_url(), without any last @REF or #REF. */
char *pack_source_unpinned(const char *source);

/* The address of that key; see scanner/source/address.h. */
char *pack_address(const char *source);

#endif
