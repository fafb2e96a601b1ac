/* The URLs of git remotes. The caller frees each result. */
#ifndef GIT_REMOTE_H
#define GIT_REMOTE_H

/*
 * The remote without its user, password and tokens, and otherwise as it was
 * spelled. Of HELPER::COMMAND only the helper is left.
 */
char *git_remote_clean(const char *url);

/*
 * One spelling for all the URLs of a repository, without credentials:
 * "host/owner/name" in lower case, or for a local one its path. Neither ends in
 * ".git". A port is kept only if it is an unusual one for HTTP.
 */
char *git_remote_key(const char *url);

/* The ssh URL for USER@HOST:PATH, without the user. NULL for any other text. */
char *git_remote_ssh_url(const char *url);

/* The path that a remote on this machine names, as given; or else NULL. */
char *git_remote_path(const char *url);

#endif
